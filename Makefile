# Needs only Python 3.11+ and GNU make 3.81. uv is used where it is found, as it is faster; `make UV=` does without.
PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11 python
UV ?= $(shell command -v uv)

BIN := .venv/bin
RUNTIME := .venv/.installed-runtime
DEV := .venv/.installed-dev
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
INPUTS := pyproject.toml constraints.txt $(shell $(BIN)/python $(NEW_ENOUGH) || echo venv)

.PHONY: install demo run test interop peers lint pins venv
.NOTPARALLEL:

install: $(DEV)

demo: $(RUNTIME)
	$(BIN)/gateway demo

run: $(RUNTIME)
	$(BIN)/gateway serve $(if $(CONFIG),--config "$(CONFIG)")

# Most of the time goes into waiting for calls, so three processes fit on two cores.
test: $(DEV)
	$(BIN)/pytest --numprocesses 3 --dist loadfile

# Calls through Asterisk and other SIP stacks; see docs/interop.md. `make interop ARGS="-k hold"` runs a part.
interop: $(DEV)
	interop/run $(ARGS)

# Installs those stacks. Run it as root on Debian.
peers: $(DEV)
	interop/install-peers

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-logo

# Keeps the pins that still fit; `make pins UPGRADE=1` moves all of them to the newest releases.
pins:
	@test -n "$(UV)" || { echo "make pins needs uv: pip install uv" >&2; exit 1; }
	"$(UV)" pip compile pyproject.toml --extra dev --universal --python-version 3.11 $(if $(UPGRADE),--upgrade) \
	    --quiet --no-annotate --custom-compile-command "make pins" --output-file constraints.txt

# Compiled here, since with PYTHONDONTWRITEBYTECODE, as in many containers, every command would do that anew.
$(RUNTIME): $(INPUTS)
	@$(call pip_install,.)
	@$(BIN)/python -m compileall -q gateway
	@touch $@

$(DEV): $(INPUTS)
	@$(call pip_install,.[dev])
	@$(BIN)/python -m compileall -q gateway
	@touch $@ $(RUNTIME)

venv:
	@for python in $(PYTHON); do \
	    if $$python $(NEW_ENOUGH); then exec $$python -m venv --clear --without-pip .venv; fi; \
	done; \
	echo "Python 3.11 or newer is needed; found: $$($(firstword $(PYTHON)) --version 2>/dev/null || echo none)." >&2; \
	echo "Install one, or name it: make PYTHON=/path/to/python3.12" >&2; \
	exit 1

# A .venv made by uv has no pip, and Debian's Python comes without ensurepip.
define pip_install
echo "Installing into .venv; this takes a minute the first time."; \
set -- --quiet --constraint constraints.txt --editable '$(1)'; \
if test -n "$(UV)"; then \
    "$(UV)" pip install --compile-bytecode --python $(BIN)/python "$$@"; \
elif { $(BIN)/python -m pip --version || $(BIN)/python -m ensurepip; } >/dev/null 2>&1; then \
    $(BIN)/python -m pip install --disable-pip-version-check "$$@"; \
elif python3 -m pip --version >/dev/null 2>&1; then \
    python3 -m pip --python $(BIN)/python install "$$@"; \
else \
    echo "This Python has no pip. Install uv, or on Debian and Ubuntu the package python3-venv." >&2; exit 1; \
fi
endef
