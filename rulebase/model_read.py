"""How a model reads a fact."""

from rulebase.fields import Part
from rulebase.patterns import Source


class ModelRead(Part):
    model: Source
