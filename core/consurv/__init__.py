"""Contrastive survival learning: from a cohort to a study, its predictions, plots and report.

`__init__.pyi` lists the public names. Each is imported on first use, since torch is slow to load.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
