import pytest

from profdeck.config.settings import TargetSettings
from profdeck.ui.terminal import shell_command


@pytest.mark.parametrize(
    ("host", "expected"), [("local", ["/bin/fish"]), ("orin.lab", ["ssh", "--", "orin.lab"])]
)
def test_the_shell_of_a_container_opens_on_its_host(monkeypatch, host, expected):
    monkeypatch.setenv("SHELL", "/bin/fish")
    settings = TargetSettings(host=host, via=("podman", "exec", "-i", "app"))
    assert shell_command(settings) == expected
