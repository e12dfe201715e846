"""Tell which domain a Chinese or English document belongs to, or that it belongs to none.

>>> import textral
>>> textral.Library.starter().classify(["The striker scored a late goal, and the coach praised the team."])[0].domain
'sports'

`textral.sklearn` has a scikit-learn classifier, and `textral.spark` classifies a DataFrame.
"""

from ._arguments import set_threads
from ._discovery import Discovery, ProposedDomain, discover
from ._library import Library
from ._native import VERSION as __version__
from ._results import Document, Keyword, Neighbour, Plot, Share, Verdict
from ._similarity import compare, keywords

__all__ = [
    "Discovery",
    "Document",
    "Keyword",
    "Library",
    "Neighbour",
    "Plot",
    "ProposedDomain",
    "Share",
    "Verdict",
    "__version__",
    "compare",
    "discover",
    "keywords",
    "set_threads",
]
