"""HTML from templates, in which text stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(package: str, name: str, /, **values: object) -> str:
    """The template `name` lies in the folder of `package`."""
    return _environment(package).get_template(name).render(values)


@cache
def _environment(package: str) -> Environment:
    loader = PackageLoader(package, "")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
