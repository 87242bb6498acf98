local check = require "check"
local core = require "polya.core"
local specimens = require "specimens"

local function round_trip(value, functions)
  local path = check.scratch "value.polya"
  save(value, path)
  return restore(path, functions)
end

local function same(a, b)
  if frame.is(a) then return tostring(a) == tostring(b) end
  if type(a) ~= "table" then return a == b and math.type(a) == math.type(b) end
  for key in pairs(a) do
    if not same(a[key], b[key]) then return false end
  end
  return true
end

for _, specimen in ipairs(specimens) do
  check.test(specimen.name .. " comes back, and goes on as the original does", function()
    local original = specimen.make()
    local restored = round_trip(original)
    assert(same(original, restored))
    check.equal(core.type(restored), core.type(original))
    if not specimen.more then return end
    seed(2)
    local continued = original:update(table.unpack(specimen.more))
    seed(3)
    check.equal(restored:update(table.unpack(specimen.more)), continued)
  end)
end

check.test("doubles come back bit for bit", function()
  local odd = { -0.0, 5e-324, 0.1, -math.huge, (string.unpack("<d", "\1\0\0\0\0\0\xf8\xff")) }
  local restored = round_trip { odd, array(odd) }
  for i, x in ipairs(odd) do
    check.equal(string.pack("dd", restored[1][i], restored[2][i]), string.pack("dd", x, x))
  end
end)

check.test("shared tables and cycles keep their shape", function()
  local inner = { dp { alpha = 1 } }
  inner.self, inner[2] = inner, inner[1]
  local restored = round_trip { inner, inner }
  assert(rawequal(restored[1], restored[2]) and rawequal(restored[1].self, restored[1]))
  assert(rawequal(restored[1][1], restored[1][2]))
end)

check.test("a function is named on saving, and needed on restoring", function()
  local path = check.scratch "function.polya"
  local output = check.shell(("%s -e %s"):format(check.program, check.quote(([[
    save(gp{kernel = kernel.rbf{}, noise_sd = 1, mean = function(x) return 2 * x end}:update(0, 0),
      %q)]]):format(path))))
  check.contains(output, "cannot be saved")
  check.fails("restore(path, {mean = ...})", restore, path)
  check.close(restore(path, { mean = function(x) return 2 * x end }):predict(50):mean(), 100, 1e-12)
end)

check.test("what cannot be saved leaves the old file whole", function()
  local path = check.scratch "kept.polya"
  save("old", path)
  check.fails("table with a metatable", save, { setmetatable({}, {}) }, path)
  check.fails("thread", save, coroutine.create(print), path)
  local output, code = check.shell(("trap '' XFSZ; ulimit -f 8; %s -e %s"):format(check.program,
    check.quote(("save(array.linspace(0, 1, 1e5), %q)"):format(path))))
  check.contains(output, "too large")
  check.equal(code, 1)
  check.equal(restore(path), "old")
end)

check.test("a cut, damaged, newer or foreign file says which it is", function()
  local path = check.scratch "whole.polya"
  save(dp { alpha = 1 }:update { 1, 1, 2 }, path)
  local bytes = check.read(path)
  local function refused(part, contents) check.fails(part, restore,
    check.scratch("bad.polya", contents)) end
  for length = 1, #bytes - 1 do refused("cut short", bytes:sub(1, length)) end
  for place = 29, #bytes do
    refused("damaged", bytes:sub(1, place - 1) .. string.char(bytes:byte(place) ~ 4)
      .. bytes:sub(place + 1))
  end
  refused("format 2, but this polya reads only up to 1", bytes:sub(1, 8) .. "\2" .. bytes:sub(10))
  refused("not written by polya", "return os.exit(3)")
  refused("empty", "")
  check.fails("No such file", restore, check.scratch "absent")
end)

check.test("a missing plugin is named, and code is not read", function()
  local seal, write = require("polya.store.envelope").seal, require "polya.store.writer"
  local foreign = write(ngg { alpha = 1, sigma = 0.5 }, error):gsub("ngg", "xyz")
  check.fails('family "xyz", whose plugin is not loaded', restore,
    check.scratch("foreign", seal(foreign)))
  local code = require("polya.parallel.code").encode(function() end, {})
  check.fails("no known kind", restore, check.scratch("code", seal(code)))
end)

-- These files were written by the first release, and are never written again. Each holds a value,
-- what it then printed as, and for a model its evidence.
for path in check.shell("ls tests/stdlib/format-1/*"):gmatch("[^\n]+") do
  check.test(path .. " still opens", function()
    local function density(s) return math.exp(-s * s) / s end
    local kept = restore(path, { mean = math.sin, density = density, covariance = math.min })
    local function figures(text) return (text:gsub("[^%d]+", " ")) end
    if kept.printed then check.equal(figures(tostring(kept.value)), figures(kept.printed)) end
    if kept.evidence then check.close(kept.value:log_evidence(), kept.evidence, 1e-9) end
    if kept.more then assert(kept.value:update(table.unpack(kept.more)).n > kept.value.n) end
    if kept.name == "table" then check.equal(kept.value.big, math.maxinteger) end
  end)
end
