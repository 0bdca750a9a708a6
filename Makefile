PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-tools every-test other-checks install lint messages

run: install
	@$(BIN)/spanloop serve $(ARGS)

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[team,s3,oidc,spacy,benchmarks,dev]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

# Tests start many processes, which should not each compile the source again.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
SIDE_BY_SIDE := $(MAKE) --no-print-directory --jobs 2
DATABASE_TESTS := tests/annotator --ignore tests/annotator/commands -m "not learning"

test:
	@$(SIDE_BY_SIDE) install test-tools
	@$(SIDE_BY_SIDE) every-test other-checks

test-tools:
	@bash .ci/install-test-tools

# The longest files start first.
every-test:
	$(PYTEST) --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

other-checks: lint
	node --test tests/frontend/*.test.js
	$(if $(ARGS)$(DATABASE),,DATABASE=postgresql $(PYTEST) $(DATABASE_TESTS))

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx tsc

# Commands and start-up messages are in English only.
UNTRANSLATED := node_modules tests benchmarks docs commands server.py startup.py

messages: install
	for domain in django djangojs; do \
	  $(BIN)/python manage.py makemessages --all --domain $$domain --no-location --no-obsolete \
	    --no-wrap $(addprefix --ignore ,$(UNTRANSLATED)) || exit; \
	done
	$(BIN)/python manage.py compilemessages --ignore '.*' --ignore node_modules
