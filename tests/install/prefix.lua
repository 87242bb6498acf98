-- make test-install: installs from a copy of the checkout, removes the copy, and uses the result.
local check = require "check"
local quote = check.quote

local copy, prefix, stage = check.scratch("copy"), check.scratch("prefix"), check.scratch("stage")
local make = "env -u MAKEFLAGS -u MAKELEVEL make --no-print-directory "

local function run(command)
  local output, code = check.shell(command)
  check.equal(code, 0, command .. "\n" .. output)
  return output
end

-- As a user of the installation: elsewhere, and with no variable that points at the checkout.
local function as_user(command)
  local path = quote(prefix .. "/bin:/usr/bin:/bin")
  return run(('cd %s && env -i PATH=%s CC="${CC:-$(command -v cc)}" sh -c %s')
    :format(quote(check.folder), path, quote(command)))
end

local function listing(folder)
  return run(("cd %s && find . -mindepth 1 | sort"):format(quote(folder)))
end

check.test("it installs, with and without DESTDIR, from a copy that is then removed", function()
  run(("mkdir -p %s/build %s/bin"):format(quote(copy), quote(prefix)))
  run("cp -a Makefile interp plugins stdlib scripts docs " .. quote(copy))
  run(("cd %s && cp -a obj bin lib include share %s/build"):format(quote(check.build), quote(copy)))
  local install = make .. "-C " .. quote(copy) .. " install BUILD=build "
  run(install .. "DESTDIR=" .. quote(stage) .. " PREFIX='/opt/my polya'")
  run(install .. "PREFIX=" .. quote(prefix))
  run("rm -r " .. quote(copy))
  check.equal(listing(stage .. "/opt/my polya"), listing(prefix))
  for _, file in ipairs({ "man/man1/polya.1", "polya/stubs/polya.lua", "doc/polya/plugins.md" }) do
    check.contains(listing(prefix), "./share/" .. file)
  end
end)

check.test("compare-priors runs on the installed data", function()
  local data = "prefix/share/polya/scripts/data/naegleria-aerobic.csv"
  check.contains(as_user("polya --run compare-priors " .. data .. " --spectrum"), "959")
  check.contains(as_user("polya --plugins"), prefix .. "/lib/polya/plugins/dp.so")
end)

check.test("stock Lua requires it, and gets no globals", function()
  local code = [[local polya = require "polya"
    print(("%.4f"):format(polya.dp{alpha = 2}:update{"a", "b", "a"}:discovery()), dp)]]
  local command = "LUA_CPATH='prefix/lib/lua/5.4/?.so' lua5.4 -e " .. quote(code)
  check.equal(as_user(command), "0.4000\tnil\n")
end)

check.test("a plugin builds through pkg-config, and loads in polya and in stock Lua", function()
  as_user("polya --run new-plugin mine")
  local flags = as_user("PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig make -C mine test POLYA_HOME=/")
  check.contains(flags, "-I" .. prefix)
  local code = quote([[print(require("mine").mine{alpha = 3})]])
  check.contains(as_user("LUA_CPATH='mine/?.so' lua5.4 -e " .. code), "mine{alpha = 3}")
  as_user("make -C mine install")
  check.contains(as_user("polya -e 'print(mine{alpha = 3})'"), "mine{alpha = 3}")
  as_user("make -C mine uninstall")
end)

check.test("an installation works wherever it is moved to", function()
  as_user("'stage/opt/my polya/bin/polya' --run new-plugin moved && make -C moved test")
end)

check.test("uninstall leaves what was there before, and nothing else", function()
  run(make .. "uninstall PREFIX=" .. quote(prefix))
  check.equal(listing(prefix), "./bin\n")
  run(make .. "uninstall DESTDIR=" .. quote(stage) .. " PREFIX='/opt/my polya'")
  check.equal(listing(stage .. "/opt/my polya"), "")
end)
