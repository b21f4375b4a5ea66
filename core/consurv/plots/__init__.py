"""Results as plotly figures, the same for pages, documents and notebooks.

`__init__.pyi` lists the public ones.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
