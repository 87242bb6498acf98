# What is made from the help text: the editor stubs and the reference. Also runs the examples.
STUBS := $(SHARE)/stubs/polya.lua $(SHARE)/stubs/core.lua

.PHONY: reference check-reference examples

all: $(STUBS)

# -E keeps the user's own plugins out.
$(SHARE)/stubs/%.lua: $(PRODUCT)
	@mkdir -p $(@D)
	$(PROGRAM) -E -e 'io.write(require("polya.help.stubs").$*())' >$@

$(BUILD)/reference.md: $(PRODUCT)
	$(PROGRAM) -E -e 'io.write(require("polya.help.reference")())' >$@

reference: $(BUILD)/reference.md
	cp $< docs/reference.md

check-reference: $(BUILD)/reference.md
	diff -u docs/reference.md $< || { echo "Run 'make reference'." >&2; exit 1; }

# make examples [ONLY=word]: ONLY keeps the help topics and pages with that word in their name.
# The reference only repeats the help's examples.
examples: all
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch" && \
		$(abspath $(PROGRAM)) $(abspath tests/examples.lua) '$(ONLY)' \
		$(abspath $(filter-out docs/reference.md,$(wildcard README.md docs/*.md))) </dev/null >/dev/null
