-- From the top of a clone: luarocks --lua-version 5.4 make interp/make/polya-dev-1.rockspec
rockspec_format = "3.0"
package = "polya"
version = "dev-1"
source = { url = "git+file://." }
description = {
  summary = "Bayesian nonparametrics: does my prior matter for these data?",
  detailed = "The polya program and the module of that name. `make setup` installs the C libraries.",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
build = {
  type = "make",
  build_variables = { CFLAGS = "$(CFLAGS)" },
  install_target = "install-rock",
  install_variables = { PREFIX = "$(PREFIX)", BINDIR = "$(BINDIR)", LUADIR = "$(LUADIR)" },
}
