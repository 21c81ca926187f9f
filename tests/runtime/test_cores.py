import os

import pytest

from ppocr6.runtime.cores import usable_cores

V1 = "sys/fs/cgroup/cpu,cpuacct/"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "max 100000\n"}, 8),
        ({"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "250000 100000\n"}, 3),
        ({"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "9900000 100000\n"}, 8),
        ({"proc/self/cgroup": "0::/pod/app\n", "sys/fs/cgroup/pod/cpu.max": "20000 100000\n"}, 1),
        *(
            (
                {
                    "proc/self/cgroup": "5:memory:/\n4:cpu,cpuacct:/docker/1f\n",
                    V1 + "cpu.cfs_quota_us": quota,
                    V1 + "cpu.cfs_period_us": "100000\n",
                },
                cores,
            )
            for quota, cores in (("200000\n", 2), ("-1\n", 8))
        ),
    ],
)
def test_the_least_of_affinity_and_quotas(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert usable_cores(tmp_path) == cores
