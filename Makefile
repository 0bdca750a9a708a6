PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install lint messages

run: install
	@$(BIN)/spanloop serve $(ARGS)

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[team,s3,oidc,spacy,benchmarks,dev]'
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

test: install
	@bash .ci/install-test-tools
	@$(MAKE) --no-print-directory lint
	node --test tests/frontend/*.test.js
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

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
