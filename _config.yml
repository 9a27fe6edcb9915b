title: Label Distributions
author: The ldl-book authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [nbs/source, _build, _edit, ".venv*", dist, ".*_cache", .hypothesis, "**.ipynb_checkpoints"]
execute:
  # Never "cache": its key is a notebook's own cells, so it misses a broken import.
  execute_notebooks: force
  allow_errors: false
  timeout: 600
  stderr_output: error
html:
  favicon: _static/favicon.svg
bibtex_bibfiles: [references.bib]
parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]
sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx-mathjax-offline
    - sphinx_exercise
  local_extensions:
    api_reference: _ext
    notebook_markup: _ext
    downloads: _ext
    glossary_terms: _ext
    lessons: _ext
    search_ranking: _ext
    theme_repairs: _ext
  config:
    # Like "force", but the kernel stays up while a page is read, so that prose can quote it.
    nb_execution_mode: inline
    nb_eval_name_regex: ".+"
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    # A link to `metrics` means the chapter, not the module.
    myst_ref_domains: [std]
    bibtex_reference_style: author_year
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_default_options: {members: true, inherited-members: true}
    default_role: "py:obj"
    toc_object_entries_show_parents: hide
    html_use_index: false
    html_context: {default_mode: auto}
    math_numfig: true
    math_eqref_format: "({number})"
