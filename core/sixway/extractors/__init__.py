"""The extractors, their parameters, and contenders made from them. No library is imported here."""

from sixway.extractors.contender import Contender, default_contenders, own_version
from sixway.extractors.registry import BUILT_IN, EXTRACTORS, FURTHER, extractor_named
from sixway.extractors.spec import AddOn, Extractor, Param, Params, Value

__all__ = [
    "BUILT_IN",
    "EXTRACTORS",
    "FURTHER",
    "AddOn",
    "Contender",
    "Extractor",
    "Param",
    "Params",
    "Value",
    "default_contenders",
    "extractor_named",
    "own_version",
]
