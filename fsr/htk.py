"""The public face of HTK's model files: `fsr.htk.export`."""

from fsr.core.faces import publish
from fsr.hmm.htk import export

publish(__name__, export)
