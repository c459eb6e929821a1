#!/usr/bin/env bash
# Builds a wheel from the git URL of HEAD, installs it in a fresh virtual environment, and uses it.
set -euo pipefail
cd "$(dirname "$0")/../.."
url="git+file://$PWD@$(git rev-parse HEAD)#subdirectory=coordinator/python"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PIP_DISABLE_PIP_VERSION_CHECK=1
python3 -m venv venv

if PKG_CONFIG_LIBDIR=$work venv/bin/pip install "$url" &>log || ! grep -q 'apt-get install .*libsodium-dev' log; then
  cat log
  echo "error: a build without its libraries has not named their packages" >&2
  exit 1
fi

# Laid out as the clone's own build is, so that ccache, if CMAKE_ARGS names it, has the objects.
mkdir tmp
TMPDIR=$work/tmp CCACHE_BASEDIR=$work venv/bin/pip wheel -q --config-settings build-dir=../../build "$url"
venv/bin/pip install -q --no-index counterchain-*.whl
PATH=/nowhere venv/bin/python - <<'END'
import re, subprocess
from importlib import metadata, resources
from pathlib import Path

import counterchain

counterchain.keygen("key")
assert counterchain.decrypt(counterchain.encrypt(b"hello", keys="key", local=2), keys="key") == b"hello"
assert counterchain.__version__ == metadata.version("counterchain")
assert all(resources.files(counterchain).joinpath(name).is_file() for name in ("py.typed", "_native.pyi", "_keywords.py"))
(entry,) = metadata.entry_points(group="fsspec.specs", name="counterchain")
assert resources.files(counterchain).joinpath(entry.module.split(".")[1] + ".py").is_file()
assert "fsspec" in metadata.metadata("counterchain").get_all("Provides-Extra")

# It loads only what manylinux promises of a host, and has a licence for each library of its own.
carried = {file.name for file in metadata.files("counterchain") if file.parts[0] == "counterchain.libs"}
promised = re.compile(r"ld-linux|linux-vdso|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+|z)\.so")
for program in (counterchain._native.__file__, resources.files(counterchain) / "counterchain-worker"):
    loaded = subprocess.check_output(["/usr/bin/ldd", program], text=True, env={}).splitlines()
    names = {Path(line.split()[0]).name for line in loaded}
    assert all(map(promised.match, names - carried)), loaded
distribution = metadata.distribution("counterchain")
assert "manylinux" in distribution.read_text("WHEEL")
notices = {file.name for file in distribution.files if file.parent.name == "licenses"}
compiled_in = {"cppzmq-dev", "libhwy-dev", "libspdlog-dev", "libutfcpp-dev", "nanobind", "robin-map"}
assert "MISSING" not in notices
assert compiled_in < notices and len(notices - compiled_in) == len(carried), (notices, carried)
assert "Lesser General Public License" in distribution.read_text("licenses/common-licenses/LGPL-2.1")
END
echo "The wheel works: $(ls ./*.whl)"
