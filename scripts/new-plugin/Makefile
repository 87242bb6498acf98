# make             builds my_prior.so
# make test        runs my_prior_test.lua and polya's conformance suite
# make install     copies it among polya's own plugins, so that it always loads

# Where to look for polya.pc after PKG_CONFIG_PATH: the polya that wrote this file.
POLYA_HOME ?= @HOME@
polya = $(or $(shell PKG_CONFIG_PATH="$$PKG_CONFIG_PATH":$(POLYA_HOME)/lib/pkgconfig \
	pkg-config $(1) polya),$(error Set PKG_CONFIG_PATH to the folder that has polya.pc))

CFLAGS ?= -O2 -g -Wall -Wextra -Wno-missing-field-initializers

.PHONY: test install uninstall clean

# With -z defs, a misspelt function is an error now, and not a crash when it is called.
my_prior.so: $(wildcard *.c *.h)
	$(CC) -shared -fPIC -Wl,-z,defs $(CPPFLAGS) $(CFLAGS) $(call polya,--cflags) $(filter %.c,$^) \
		$(LDFLAGS) $(call polya,--libs) $(LDLIBS) -o $@

test: my_prior.so
	$(call polya,--variable=program) -E --plugin $< my_prior_test.lua
	$(call polya,--variable=program) -E --run check-plugin my_prior --plugin $<

install: my_prior.so
	install -m 644 $< $(call polya,--variable=plugindir)

uninstall:
	rm -f $(call polya,--variable=plugindir)/my_prior.so

clean:
	rm -f my_prior.so
