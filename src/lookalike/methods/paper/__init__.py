"""The method of Yang, Kuo, Kuo and Huang (2016), equation by equation. docs/reference/paper.md has each reading."""
