import numpy as np
import pytest

from fsr.air.data import synthetic_dataset
from fsr.air.generated import generate_digit
from fsr.air.settings import AirSettings


@pytest.fixture(scope="session")
def model():
    pytest.importorskip("torch")
    from fsr.air.training import train

    settings = AirSettings(improved={"shape_steps": 150, "track_steps": 450})
    return train(synthetic_dataset(), settings=settings, jobs=1)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "digits.npz"
    model.save(path)
    return path


@pytest.fixture
def brief(tmp_path):
    """A settings file for trainings whose accuracy does not matter."""
    pytest.importorskip("torch")
    path = tmp_path / "brief.toml"
    path.write_text(
        "[paper]\nsteps = 2\npretraining_steps = 2\n[improved]\nshape_steps = 2\ntrack_steps = 2\n"
    )
    return path


@pytest.fixture
def digits_in(tmp_path):
    """Write generated digits to each of the given folders under `tmp_path/digits`."""
    random = np.random.default_rng(1)

    def write(*folders, count=2, classes="0123456789"):
        for folder in folders:
            for digit in classes:
                place = tmp_path / "digits" / folder / digit
                place.mkdir(parents=True)
                for number in range(count):
                    np.save(place / f"{number}.npy", generate_digit(digit, random))
        return tmp_path / "digits"

    return write
