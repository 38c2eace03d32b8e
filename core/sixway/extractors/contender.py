"""A contender: an extractor at one version with one set of parameters."""

import inspect
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

from sixway.errors import UserError
from sixway.extractors.converters import to_markdown, to_text
from sixway.extractors.own import TOLD, Own, is_private, own_extractor
from sixway.extractors.registry import BUILT_IN, EXTRACTORS, extractor_named, release_version
from sixway.extractors.spec import AddOn, Extractor, Params, Value
from sixway.vocabulary import MARKDOWN, TEXT

# Only a plain release number can reach an installer: no range, tag, path or address.
_RELEASE = re.compile(r"[0-9]+(\.[0-9]+){1,3}((a|b|rc|\.post)[0-9]+)?")
_NEXT_SETTING = re.compile(r",(?=\s*[A-Za-z_]\w*\s*=)")


@dataclass(frozen=True)
class Contender:
    """An extractor at one version, with one set of parameters."""

    name: str
    version: str
    settings: tuple[tuple[str, Value], ...] = ()
    stored_setup: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """How the store describes it, if that is where it comes from."""

    @classmethod
    def of(cls, name: str, version: str | None = None, params: Params | None = None) -> "Contender":
        """Return a built-in extractor as a contender, checked. This can name no other code."""
        extractor = extractor_named(name)
        if version is not None and not _RELEASE.fullmatch(version):
            example = own_version(extractor)
            raise UserError(f"{version!r} is not a version of {name}. Write one like {example}.")
        return cls(extractor.name, version or own_version(extractor)).with_params(params or {})

    @classmethod
    def parse(cls, spec: str) -> "Contender":
        """Return the built-in contender that NAME[==VERSION][:PARAM=VALUE,...] names."""
        head, _, tail = spec.partition(":")
        name, pinned, version = head.partition("==")
        if tail.startswith(":") or " @" in name:
            raise UserError(
                "Code of your own is named on the command line, as in `sixway serve -e`."
            )
        return cls.of(name, version.strip() if pinned else None, parse_settings(tail, spec))

    @property
    def is_own(self) -> bool:
        """Whether it is anything but a release of a built-in extractor."""
        return self.name not in BUILT_IN or not _RELEASE.fullmatch(self.version)

    @property
    def own(self) -> Own | None:
        """How to run it, if it is the user's own and this process was told about it."""
        return TOLD.get((self.name, self.version))

    @property
    def is_absent(self) -> bool:
        """Whether this process knows it only by its description, and so cannot run it."""
        return self.is_own and self.own is None

    @property
    def absence(self) -> str:
        """The message that says why an absent contender cannot be run."""
        return (
            f"{self.extractor.title} {self.version} cannot be run from here, since the store keeps "
            "no code. Name it again on the command line or in Python."
        )

    @property
    def setup(self) -> Mapping[str, str]:
        """An own contender's description."""
        return own.setup if (own := self.own) else self.stored_setup

    @property
    def extractor(self) -> Extractor:
        """The description of its extractor, whether that is built in or the user's own."""
        if own := self.own:
            return own.extractor
        return BUILT_IN.get(self.name) or own_extractor(self.name, self.version, self.stored_setup)

    @property
    def params(self) -> dict[str, Value]:
        """Its settings, by name."""
        return dict(self.settings)

    @property
    def format(self) -> str:
        """What it returns: TEXT or MARKDOWN."""
        return MARKDOWN if self.params.get("format", self.extractor.format) == MARKDOWN else TEXT

    @property
    def needs_other_packages(self) -> bool:
        """Whether its settings need a converter or a DOM that the usual ones do not."""
        extractor = self.extractor
        converts = bool(extractor.converter) and self.format == MARKDOWN
        return converts or extractor.needs(self.params) != extractor.needs({})

    @property
    def converts_html(self) -> bool:
        """Whether its output is HTML that has gone through one of Sixway's converters."""
        extractor = self.extractor
        if extractor.converter:
            return self.format == MARKDOWN or to_text in extractor.helpers
        return self.format == extractor.html_for

    def converted(self, returned: str) -> str:
        """Return its output, given what its call returned. Only a JavaScript call's can differ."""
        if self.format != self.extractor.html_for:
            return returned
        return to_markdown(returned) if self.format == MARKDOWN else to_text(returned)

    @property
    def spec(self) -> str:
        """Its name, version and settings, in the form that `parse` reads."""
        settings = ",".join(f"{key}={value}" for key, value in self.settings)
        return f"{self.name}=={self.version}" + (f":{settings}" if settings else "")

    @property
    def worker_source(self) -> str:
        """The source that a run's workers get: the call, and a shortcut made for this version."""
        extractor = self.extractor
        checked = extractor.shortcut_for.get(extractor.package)
        if extractor.shortcut is None or self.version != checked:
            return extractor.source
        if isinstance(extractor.shortcut, Path):
            return f"{extractor.source}\n{extractor.shortcut.read_text(encoding='utf-8')}"
        shortcut = inspect.getsource(extractor.shortcut)
        return f"{extractor.source}\n{shortcut}\nextract = shortcut(extract)\n"

    def with_params(self, params: Params) -> "Contender":
        """Return it with these settings. Unknown ones are refused, as libraries may ignore them."""
        extractor, asked = self.extractor, dict(params)
        if "format" in asked and all(param.name != "format" for param in extractor.params):
            _require_format(extractor, asked.pop("format"))
        for key, value in asked.items():
            if extractor.call is None and is_private(key, value):
                raise UserError(
                    f"{key} is a path or a secret, so name a contender for each value of it."
                )
        given = {key: extractor.param(key).parse(value) for key, value in asked.items()}
        merged = {**extractor.preset, **self.params, **given}
        settings = sorted((key, value) for key, value in merged.items() if value is not None)
        return replace(self, settings=tuple(settings))

    def arguments(self, page_language: str) -> tuple[str | None, dict[str, Value]]:
        """Return the language and the options that its call gets for a page."""
        options = self.params
        forced = options.pop("language", None)
        return str(forced) if forced else self.extractor.language(page_language), options

    def url_told(self, page_url: str | None) -> str | None:
        """Return the URL that its call gets, which is None unless it takes one."""
        return page_url if self.extractor.takes_url else None

    def request(self, page_language: str, url: str | None, fields: bool = False) -> dict[str, Any]:
        """Return what a worker is told along with a page."""
        language, options = self.arguments(page_language)
        options |= {"url": url} if self.extractor.takes_url else {}
        fields = fields and self.extractor.fields
        options |= {"fields": True} if fields and self.extractor.call else {}
        return {"language": language, "options": options, "fields": fields}

    def add_on(self, page_language: str) -> AddOn | None:
        """Return the add-on that it needs for a page in this language, if any."""
        told = self.arguments(page_language)[0]
        return next((each for each in self.extractor.add_ons if told in each.languages), None)

    def requirements(self, with_extras: bool = True) -> list[str]:
        """Return what pip must install for a Python contender."""
        extractor = self.extractor
        if (own := self.own) and own.requirements is not None:
            return list(own.requirements)
        extras = f"[{','.join(extractor.extras)}]" if with_extras and extractor.extras else ""
        companions = [
            companion
            for versions, needed in extractor.companions.items()
            if not self.is_own and SpecifierSet(versions).contains(self.version, prereleases=True)
            for companion in needed
        ]
        if self.converts_html:
            companions += extractor.converter
        return [f"{extractor.package}{extras}=={self.version}", *companions]


def parse_settings(text: str, spec: str) -> dict[str, Value]:
    """Read the PARAM=VALUE,... at the end of `spec`."""
    params: dict[str, Value] = {}
    for setting in _NEXT_SETTING.split(text) if text.strip() else ():
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in params:
            raise UserError(f"In {spec!r}, give {key!r} once, in the form PARAM=VALUE.")
        params[key] = value
    return params


def _require_format(extractor: Extractor, wanted: Value) -> None:
    if str(wanted).strip() != extractor.format:
        gives = "Markdown" if extractor.format == MARKDOWN else "plain text"
        raise UserError(f"{extractor.title} gives only {gives}, so it cannot take format={wanted}.")


@cache
def node_pins(extractor: Extractor) -> dict[str, str]:
    """Return the version of each npm package that an extractor's package.json names."""
    project = json.loads((extractor.node_project / "package.json").read_bytes())
    return project["dependencies"] | project.get("devDependencies", {})


@cache
def own_version(extractor: Extractor) -> str:
    """Return the version that is installed with Sixway, or on first use."""
    if extractor.runtime == "node":
        return node_pins(extractor)[extractor.package]
    return extractor.pin or release_version(extractor.package)


def default_contenders() -> list[Contender]:
    """Return the six extractors, at their usual versions and settings."""
    return [Contender.of(name) for name in EXTRACTORS]
