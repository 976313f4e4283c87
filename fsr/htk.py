"""The public face of HTK's model files: `fsr.htk.export`."""

from fsr.core.faces import publish
from fsr.hmm.htk import model_sets as export

publish(__name__, export=export)
