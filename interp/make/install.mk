# make install|uninstall [PREFIX=/usr/local] [DESTDIR=], make deb, and what the rockspec calls.
PREFIX ?= /usr/local
MAINTAINER ?= The polya project
MANUAL := $(patsubst docs/%,$(BUILD)/share/doc/polya/%,\
	$(filter-out docs/polya.1,$(call files_in,docs,*)))
GENERATED := $(BUILD)/lib/pkgconfig/polya.pc $(BUILD)/share/man/man1/polya.1
INSTALLED = $(patsubst $(BUILD)/%,%,$(PRODUCT) $(STUBS) $(GENERATED) $(MANUAL))

.PHONY: install uninstall deb install-rock test-install

# The manual too, so that `sudo make install` leaves nothing of root's in the build.
all: $(GENERATED) $(MANUAL)

define stamp_version
@mkdir -p $(@D)
sed 's/@VERSION@/$(VERSION)/' $< >$@
endef

$(BUILD)/lib/pkgconfig/polya.pc: interp/make/polya.pc Makefile
	$(stamp_version)
$(BUILD)/share/man/man1/polya.1: docs/polya.1 Makefile
	$(stamp_version)
$(BUILD)/share/doc/polya/%: docs/%
	$(copy)

shell_word = '$(subst ','\'',$(1))'
# The shell leaves the tilde of `make install PREFIX=~/.local` to us.
destination = $(call shell_word,$(DESTDIR)$(if $(filter ~%,$(firstword $(PREFIX))),$(patsubst \
	~%,$(HOME)%,$(PREFIX)),$(PREFIX)))

install: all
	sh interp/make/install.sh install $(destination) $(BUILD) $(INSTALLED)

uninstall:
	sh interp/make/install.sh uninstall $(destination)

deb: all
	rm -rf $(BUILD)/deb
	sh interp/make/install.sh copy $(BUILD)/deb/root/usr $(BUILD) $(INSTALLED)
	sh interp/make/deb.sh $(BUILD)/deb $(VERSION) $(call shell_word,$(MAINTAINER))

# LuaRocks moves a rock's bin and lib apart, so polya stays whole beside them, behind two stubs.
install-rock: all
	sh interp/make/install.sh copy "$$PREFIX/home" $(BUILD) $(INSTALLED)
	mkdir -p "$$BINDIR" "$$LUADIR"
	printf '#!/bin/sh\nset -e\nexec "%s" "$$@"\n' "$$PREFIX/home/bin/polya" >"$$BINDIR/polya"
	chmod 755 "$$BINDIR/polya"
	printf 'return assert(package.loadlib([[%s]], "luaopen_polya"))(...)\n' \
		"$$PREFIX/home/lib/libpolya.so" >"$$LUADIR/polya.lua"

test-install: all
	$(PROGRAM) tests/run.lua tests/install/prefix.lua
