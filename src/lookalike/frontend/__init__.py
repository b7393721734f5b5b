"""What the command line and the web page share. Like them, it uses only what `lookalike` exports."""
