"""Settings under which the improved recipe trains in seconds."""

from fsr.models.settings import ImprovedSettings, Settings

BRIEF = Settings(improved=ImprovedSettings(steps=300, hidden_layers=(96, 48), axes=8))
