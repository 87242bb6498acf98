# make lint|format [FILES="paths"]. `make types` needs lua-language-server.
FILES ?= interp plugins stdlib scripts tests docs
C_FILES = $(call files_in,$(FILES),*.[ch])
LUA_FILES = $(call files_in,$(FILES),*.lua)
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
LUA_LANGUAGE_SERVER ?= lua-language-server

.PHONY: format lint types

format:
	$(CLANG_FORMAT) -i $(C_FILES)

lint: $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
	$(if $(C_FILES),$(CLANG_FORMAT) --dry-run --Werror $(C_FILES))
	$(if $(LUA_FILES),luacheck --quiet $(LUA_FILES))

$(BUILD)/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	$(CLANG_TIDY) --quiet $< -- $(LANGUAGE) $(INCLUDES) $(HOST_FLAGS) -Iplugins -Itests \
		$($(word 2,$(subst /, ,$<))_CFLAGS) 2>$@.log || { cat $@.log; exit 1; }
	touch $@

types: all
	$(LUA_LANGUAGE_SERVER) --check . --checklevel Warning --logpath $(BUILD)/types
