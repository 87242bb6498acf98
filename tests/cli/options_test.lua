-- The command line, held against stock Lua wherever the two share a meaning.
local check = require "check"

local script = check.scratch("arguments.lua",
  "#!/usr/bin/env polya\nprint(#arg, arg[0], arg[-1]:match('^%-.*'), ...)")
local module = check.scratch("answer.lua", "return 42")
local with_path = "LUA_PATH=" .. check.quote(check.folder .. "/?.lua") .. " "

local function polya_says(arguments)
  return check.shell(check.program .. " " .. arguments)
end

local function both(command)
  local ours, our_code = check.shell((command:gsub("LUA ", { ["LUA "] = check.program .. " " })))
  local stock, stock_code = check.shell((command:gsub("LUA ", "lua5.4 ")))
  check.equal(our_code, stock_code, command)
  return ours, stock
end

check.test("output and exit codes match stock Lua", function()
  for _, command in ipairs({
    "LUA -e 'x = 1' '-ex = x + 1' -e 'print(x, #arg, arg[1])'",
    "LUA " .. script .. " one '' -e --help",
    "LUA -W -- " .. script .. " -",
    "LUA -e 'arg[1] = 7' " .. script .. " one",
    "echo 'print(arg[0], ...)' | LUA - a b",
    "echo 'print(1)' | LUA ",
    "echo 'print(1)' | LUA -e 'print(2)'",
    "LUA -e 'warn(\"off\")' -W -e 'warn(\"on\")'",
    with_path .. "LUA -l answer -lother=answer -e 'print(answer, other)'",
    with_path .. "LUA -E -e 'print((pcall(require, \"answer\")))'",
    "LUA_INIT='x = 1' LUA -e 'print(x)'",
    "LUA_INIT='x = 1' LUA_INIT_5_4='x = 2' LUA -e 'print(x)'",
    "LUA_INIT='x = 1' LUA -E -e 'print(x)'",
    "LUA_INIT=@" .. module .. " LUA -e 'print(1)'",
    "LUA -e 'os.exit(7)'", "LUA -e 'os.exit(false, true)'",
    "LUA -e 'x = setmetatable({}, {__gc = function() print(\"closed\") end})'",
    [[LUA -e 'local f = coroutine.wrap(function(a) print(coroutine.yield(a, nil))
      local _ <close> = setmetatable({}, {__close = function() print("closed") end}) error("x") end)
      print(f(1)) print(pcall(function() f(2, 3) end)) print(pcall(f)) print(pcall(coroutine.wrap))
      print(coroutine.resume(coroutine.running()))']],
  }) do
    local ours, stock = both(command)
    check.equal(ours, stock, command)
  end
end)

check.test("failures exit as they do in stock Lua", function()
  for _, arguments in ipairs({ "-x", "-iv", "---", "-e", "-l", "-e -v", "-e 'x ='", "-e 'error{}'",
    "-l absent", "absent.lua", "-- -", "-e 'error()' -e 'os.exit(0)'",
    "-e 'arg = 1' " .. script }) do
    check.contains(both("LUA " .. arguments), "polya: ")
  end
  both("echo 'error(1)' | LUA -i")
  both("LUA_INIT='error(1)' LUA -e ''")
end)

check.test("an error on standard input is a failure", function()
  check.equal(select(2, check.shell("echo 'error(1)' | " .. check.program)), 1)
end)

check.test("version and help", function()
  check.contains(polya_says("--version"), "polya " .. polya.version .. " (Lua 5.4")
  check.contains(polya_says("-v -e 'print(42)'"), ")\n42")
  check.contains(polya_says("--help"), "--threads N")
  check.contains(polya_says("--sead 1"), "did you mean '--seed'")
end)

check.test("a seed repeats a run", function()
  local draw = " -e 'print(seed(), polya.seed_given, math.random(), law.normal(0, 1):sample())'"
  check.contains(polya_says("--seed 5" .. draw), "5\ttrue")
  check.equal(polya_says("--seed 5" .. draw), polya_says("--seed=5" .. draw))
  assert(polya_says(draw) ~= polya_says(draw))
  check.contains(polya_says("--seed 1.5"), "--seed is '1.5', but must be a whole number")
end)

check.test("threads", function()
  check.equal(polya_says([[--threads 3 -e 'print(require("polya.core").threads())']]), "3\n")
  check.contains(polya_says("--threads 0"), "from 1 to")
end)

check.test("jobs and plugins are listed", function()
  check.contains(polya_says("--run"), "compare-priors")
  local output, code = polya_says("--run compare-prior")
  check.contains(output, "did you mean 'compare-priors'")
  check.equal(code, 1)
  check.contains(polya_says("--plugins"), "/ngg.so")
  check.equal(select(2, polya_says("--plugin " .. module .. " -e ''")), 1)
end)

check.test("the locale does not change how numbers are read", function()
  check.equal(check.shell("LC_ALL=C.UTF-8 " .. check.program
    .. [[ -e 'print(os.setlocale(nil, "numeric"), os.setlocale(nil, "ctype"))']]), "C\tC.UTF-8\n")
end)
