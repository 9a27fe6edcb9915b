"""The ``ldl-book`` command. Its options are public; these modules are not."""

from ldl_book.cli.commands import main

__all__ = ["main"]
