"""A full training through the site, with some of shrec2021's streams labelled: its cost, and its test score.

python -m benchmarks.site_training DATA [--labelled 81]
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.annotator import keep_labels
from kinesics_ml.recordings.folders import read_dataset, write_dataset
from tests.live import zip_folder
from tests.site import Site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--labelled", type=int, default=81)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        owner, project = site.owner, site.new_project()
        dataset = owner.post(f"/api/projects/{project}/datasets/", name="shrec2021")["id"]
        write_dataset(keep_labels(read_dataset(options.data / "shrec2021"), options.labelled), Path(folder, "set"))
        files = {"files": ("data.zip", zip_folder(Path(folder, "set")))}
        began = time.monotonic()
        owner.wait_for_job(owner.call("POST", f"/api/datasets/{dataset}/uploads/", files=files)["job"])
        print(f"Import: {time.monotonic() - began:.1f} s")

        began, worker, memory = time.monotonic(), site.child("training"), 0
        model = owner.post(f"/api/projects/{project}/models/", dataset=dataset, seed=options.seed)
        suggested = False
        while not (job := owner.get(f"/api/jobs/{model['job']}/"))["ended"]:
            if not suggested and (suggested := "First suggestions" in str(job["log"])):
                print(f"First suggestions: {time.monotonic() - began:.0f} s")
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
