-- Wrong plugins fail the right check, and files that cannot load give one clear message.
local check = require "check"
local kit = require "kit.kit"

-- The checks that fail, as "subject check" in order.
local function failures(name, file, fault)
  local command = "FAULT=%s polya --run check-plugin %s --plugin %s"
  local output, code = kit.shell(command:format(check.quote(fault), name, file))
  local failed = {}
  for which in output:gmatch(" FAILED (%a+):") do table.insert(failed, which) end
  check.contains(output, (" passed, %d failed"):format(#failed))
  check.equal(code, failed[1] and 1 or 0, output)
  return table.concat(failed, " ")
end

local FAULTS = {
  { "counts", "counts", "", "" },
  { "counts", "counts", "honest noise", "" },
  { "counts", "counts", "understated noise", "batches order saving interruption carry evidence" },
  { "counts", "counts", "broken example", "help" },
  { "counts", "counts", "no range", "parameters" },
  { "counts", "counts", "forgets batches", "batches interruption" },
  { "counts", "counts", "weighs by position", "parameters order evidence" },
  { "counts", "counts", "clone touches", "copies" },
  { "counts", "counts", "loses state", "saving" },
  { "counts", "counts", "not atomic", "interruption" },
  { "counts", "counts", "wrong carry", "carry" },
  { "counts", "counts", "wrong gradient", "gradient" },
  { "counts", "counts", "wrong predictive", "evidence" },
  { "counts", "counts", "wrong samples", "samples" },
  { "counts", "counts", "independent samples", "samples" },
  { "counts", "counts", "no predictive", "" },
  { "counts", "counts", "wrong samples, no predictive", "samples" },
  { "counts", "counts", "squared metric", "axioms" },
  { "counts", "counts", "lopsided metric", "axioms" },
  { "parts", "parts", "", "" },
  { "parts", "restaurant", "wrong join", "weights" },
  { "parts", "restaurant", "wrong discount", "evidence discount forecasts" },
  { "parts", "restaurant", "wrong closed form", "forecasts" },
  { "parts", "decay", "indefinite", "kernel" },
  { "parts", "decay", "wrong markov", "kernel" },
  { "parts", "waits", "wrong marginal", "component" },
  { "parts", "waits", "never leaves", "component" },
  { "parts", "waits", "wrong draws", "component" },
}

for _, case in ipairs(FAULTS) do
  local plugin, name, fault, wanted = table.unpack(case)
  check.test(("%s with the fault '%s' fails '%s'"):format(name, fault, wanted), function()
    check.equal(failures(name, kit.build(plugin), fault), wanted)
  end)
end

check.test("a predictive whose density is too heavy fails 'mass'", function()
  check.scratch("noise.lua", ([[
    polya.load_plugin("%s")
    polya.family{
      name = "noise", summary = "Learns nothing.", example = "noise{}:update{1, -2, 0.5, 3, 0}",
      init = function() return 0 end,
      observe = function(_, sum, x) return sum + logistic():log_pdf(x):sum() end,
      log_evidence = function(_, sum) return sum end,
      predict = function() return logistic() end,
    }]]):format(kit.build("parts")))
  check.equal(failures("noise", "noise.lua", ""), "")
  check.equal(failures("noise", "noise.lua", "heavy density"), "mass")
end)

local function refusal(fault, file)
  local output, code = kit.shell(("FAULT='%s' polya --plugin %s -e 'print(1)'"):format(fault, file))
  check.equal(code, 1, output)
  check.equal(select(2, output:gsub("\n", "")), 1, "the lines of " .. output)
  check.contains(output, "cannot load the plugin " .. file)
  return output
end

check.test("a wrong ABI, a missing slot and a name clash each give one message", function()
  local file = kit.build("counts")
  check.contains(refusal("other abi", file), "ABI version 2, but this polya has version 1")
  check.contains(refusal("missing slot", file), "counts lacks the required slot 'clone'")
  check.contains(refusal("taken name", file), "the name 'dp' is already taken")
end)

check.test("so does a file that is no plugin", function()
  check.scratch("notes.so", "some notes\n")
  check.contains(refusal("", "notes.so"), "it is not a plugin")
  check.contains(refusal("", "absent.so"), "No such file")
  kit.run("echo 'int unrelated;' | ${CC:-cc} -shared -x c - -o other.so")
  check.contains(refusal("", "other.so"), "it is not a polya plugin")
end)

check.test("check-plugin suggests the nearest name", function()
  local output, code = kit.shell("polya --run check-plugin nggg")
  check.contains(output, "did you mean 'ngg'?")
  check.equal(code, 1)
end)
