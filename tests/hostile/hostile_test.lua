-- Every public function, given wrong types, NaN, huge sizes and failing callbacks; see calls.lua.
local check = require "check"

local BATCH = 12

local function batches()
  local lists, count = {}, 0
  for _, topic in ipairs(require("polya.help.topics").catalogue().list) do
    if topic.example and topic.name:find(os.getenv("TOPIC") or "", 1, true) then
      count = count + 1
      local index = (count - 1) // BATCH + 1
      lists[index] = (lists[index] or "") .. " " .. check.quote(topic.name)
    end
  end
  return lists
end

check.test("no call crashes, hangs, leaks, gives NaN or shows our internals", function()
  local script, folder = check.shell("realpath tests/hostile/calls.lua"):match("[^\n]+"),
    check.scratch ""
  local faults = parallel.map(batches(), function(names, index)
    local command = "mkdir %s%d && cd %s%d && timeout 600 %s --threads 1 %s %s >/dev/null"
    local output, code = check.shell(
      command:format(folder, index, folder, index, check.program, check.quote(script), names))
    return code == 0 and "" or ("exit code %d among%s\n%s"):format(code, names, output)
  end)
  assert(#faults > 0)
  check.equal(table.concat(faults), "")
end)

check.test("no damaged state crashes or hangs restore, or the value that it gives", function()
  local faults = parallel.map(require "specimens", function(specimen)
    if not specimen.name:find(os.getenv("TOPIC") or "", 1, true) then return "" end
    local output, code = check.shell(("timeout 300 %s --threads 1 tests/hostile/damage.lua %s")
      :format(check.program, specimen.name))
    return code == 0 and "" or ("%s: exit code %d\n%s"):format(specimen.name, code, output)
  end)
  check.equal(table.concat(faults), "")
end)
