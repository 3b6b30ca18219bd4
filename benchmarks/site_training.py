"""A full training through the site, and its test score: `python -m benchmarks.site_training DATASET`."""

import argparse
import tempfile
import time
from pathlib import Path

from tests.live import zip_folder
from tests.site import Site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="a data-set folder")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        owner, project = site.owner, site.new_project()
        dataset = owner.post(f"/api/projects/{project}/datasets/", name=options.dataset.name)["id"]
        files = {"files": ("data.zip", zip_folder(options.dataset))}
        began = time.monotonic()
        owner.wait_for_job(owner.call("POST", f"/api/datasets/{dataset}/uploads/", files=files)["job"])
        print(f"Import: {time.monotonic() - began:.1f} s")

        began, worker, memory = time.monotonic(), site.child("training"), 0
        model = owner.post(f"/api/projects/{project}/models/", dataset=dataset, seed=options.seed)
        while not owner.get(f"/api/jobs/{model['job']}/")["ended"]:
            memory = max(memory, worker.memory_info().rss)
            time.sleep(1)
        print(owner.wait_for_job(model["job"])["message"])
        print(f"Training: {time.monotonic() - began:.0f} s, {memory / 1e9:.1f} GB")

        owner.wait_for_job(owner.post(f"/api/models/{model['id']}/evaluate/")["id"])
        report = owner.get(f"/api/models/{model['id']}/")["test_report"]
        for name in ("gestures", "sequence_accuracy", "nucleus_error", "detection_rate", "false_positive_rate"):
            print(f"Test {name.replace('_', ' ')}: {report[name]:.4g}")


if __name__ == "__main__":
    main()
