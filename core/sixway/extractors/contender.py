"""A contender: an extractor at one version with one set of parameters."""

import inspect
import json
import re
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

from packaging.specifiers import SpecifierSet

from sixway.errors import UserError
from sixway.extractors.registry import BUILT_IN, EXTRACTORS, extractor_named
from sixway.extractors.spec import AddOn, Extractor, Params, Value
from sixway.vocabulary import MARKDOWN

# Only a plain release number can reach an installer: no range, tag, path or address.
_RELEASE = re.compile(r"[0-9]+(\.[0-9]+){1,3}((a|b|rc|\.post)[0-9]+)?")
_NEXT_SETTING = re.compile(r",(?=\s*[A-Za-z_]\w*\s*=)")


@dataclass(frozen=True)
class Contender:
    name: str
    version: str
    settings: tuple[tuple[str, Value], ...] = ()

    @classmethod
    def of(cls, name: str, version: str | None = None, params: Params | None = None) -> "Contender":
        """A checked contender. Two libraries ignore unknown options, so they are refused here."""
        extractor = extractor_named(name)
        if version is not None and not _RELEASE.fullmatch(version):
            example = own_version(extractor)
            raise UserError(f"{version!r} is not a version of {name}. Write one like {example}.")
        asked = dict(params or {})
        if "format" in asked and all(param.name != "format" for param in extractor.params):
            _require_format(extractor, asked.pop("format"))
        given = {key: extractor.param(key).parse(value) for key, value in asked.items()}
        merged = {**extractor.preset, **given}
        settings = sorted((key, value) for key, value in merged.items() if value is not None)
        return cls(extractor.name, version or own_version(extractor), tuple(settings))

    @classmethod
    def parse(cls, spec: str) -> "Contender":
        """From NAME[==VERSION][:PARAM=VALUE,...]."""
        head, _, tail = spec.partition(":")
        name, pinned, version = head.partition("==")
        params: dict[str, Value] = {}
        for setting in _NEXT_SETTING.split(tail) if tail.strip() else ():
            key, equals, value = (part.strip() for part in setting.partition("="))
            if not equals or key in params:
                raise UserError(f"In {spec!r}, give {key!r} once, in the form PARAM=VALUE.")
            params[key] = value
        return cls.of(name, version.strip() if pinned else None, params)

    @property
    def extractor(self) -> Extractor:
        return BUILT_IN[self.name]

    @property
    def params(self) -> dict[str, Value]:
        return dict(self.settings)

    @property
    def format(self) -> str:
        return str(self.params.get("format", self.extractor.format))

    @property
    def spec(self) -> str:
        """The form that `parse` reads."""
        settings = ",".join(f"{key}={value}" for key, value in self.settings)
        return f"{self.name}=={self.version}" + (f":{settings}" if settings else "")

    @property
    def worker_source(self) -> str:
        extractor = self.extractor
        if extractor.shortcut is None or self.version != own_version(extractor):
            return extractor.source
        return f"{extractor.source}\n{inspect.getsource(extractor.shortcut)}"

    def with_params(self, params: Params) -> "Contender":
        return Contender.of(self.name, self.version, {**self.params, **params})

    def arguments(self, page_language: str) -> tuple[str | None, dict[str, Value]]:
        """The language and the options that its call gets for a page."""
        options = self.params
        forced = options.pop("language", None)
        return str(forced) if forced else self.extractor.language(page_language), options

    def url_told(self, page_url: str | None) -> str | None:
        return page_url if self.extractor.takes_url else None

    def request(self, page_language: str, url: str | None, fields: bool = False) -> dict[str, Any]:
        """What a worker is told with a page."""
        language, options = self.arguments(page_language)
        options |= {"url": url} if self.extractor.takes_url else {}
        options |= {"fields": True} if fields and self.extractor.fields else {}
        return {"language": language, "options": options}

    def add_on(self, page_language: str) -> AddOn | None:
        told = self.arguments(page_language)[0]
        return next((each for each in self.extractor.add_ons if told in each.languages), None)

    def requirements(self, with_extras: bool = True) -> list[str]:
        """What pip must install for a Python contender."""
        extractor = self.extractor
        extras = f"[{','.join(extractor.extras)}]" if with_extras and extractor.extras else ""
        companions = [
            companion
            for versions, needed in extractor.companions.items()
            if SpecifierSet(versions).contains(self.version, prereleases=True)
            for companion in needed
        ]
        if extractor.converter and self.format == MARKDOWN:
            companions.append(extractor.converter)
        return [f"{extractor.package}{extras}=={self.version}", *companions]


def _require_format(extractor: Extractor, wanted: Value) -> None:
    if str(wanted).strip() != extractor.format:
        gives = "Markdown" if extractor.format == MARKDOWN else "plain text"
        raise UserError(f"{extractor.title} gives only {gives}, so it cannot take format={wanted}.")


@cache
def node_pins(extractor: Extractor) -> dict[str, str]:
    project = json.loads((extractor.node_project / "package.json").read_bytes())
    return project["dependencies"] | project.get("devDependencies", {})


@cache
def own_version(extractor: Extractor) -> str:
    """The version that is installed with Sixway, or on first use."""
    if extractor.runtime == "node":
        return node_pins(extractor)[extractor.package]
    return extractor.pin or metadata.version(extractor.package)


def default_contenders() -> list[Contender]:
    return [Contender.of(name) for name in EXTRACTORS]
