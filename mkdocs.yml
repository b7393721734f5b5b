site_name: Lookalike
site_description: Find pictures by their look
site_dir: build/site
use_directory_urls: false
strict: true

theme:
  name: readthedocs
  highlightjs: false
extra_css: [tables.css]

nav:
  - Start: index.md
  - Guides:
      - guides/find.md
      - guides/clean-up.md
      - guides/data-sets.md
      - guides/service.md
      - guides/research.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/http.md
      - reference/indexes.md
      - reference/files.md
      - reference/spare.md
      - reference/models.md
      - reference/speed.md
      - reference/quality.md
      - reference/paper.md
  - How it works:
      - how/methods.md
      - how/architecture.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions: [pymdownx.superfences]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: null
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            separate_signature: true
            line_length: 90
