from .forest import hazard_ratios as hazard_ratios
from .groups import subgroups as subgroups
from .prognosis import patient as patient
from .study_map import embedding as embedding
