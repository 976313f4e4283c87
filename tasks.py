"""fsr's tasks, and the developers' own. `invoke --list` shows them all."""

from invoke import Collection

import fsr.cli
from benchmarks.tasks import bench, bench_accuracy, bench_real
from devtasks.asl_model import build_asl_model
from devtasks.checks import lint, test
from devtasks.image import image_build, image_run

namespace = Collection(
    *fsr.cli.namespace.tasks.values(),
    test,
    lint,
    bench,
    bench_accuracy,
    bench_real,
    build_asl_model,
    image_build,
    image_run,
)
