-- usage: polya tests/run.lua FILE...    Every case starts from seed 1.
package.path = "tests/?.lua;" .. package.path
local check = require "check"
local passed, failed = 0, 0

local function attempt(name, body)
  seed(1)
  local ran, message = xpcall(body, debug.traceback)
  if not ran then
    failed = failed + 1
    print(("FAILED %s\n%s\n"):format(name, message))
  end
  return ran
end

for _, path in ipairs(arg) do
  check.cases = {}
  attempt(path, function() dofile(path) end)
  for _, case in ipairs(check.cases) do
    if attempt(path .. ": " .. case.name, case.body) then passed = passed + 1 end
  end
end

if check.folder then check.shell("rm -rf " .. check.quote(check.folder)) end
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0 and passed > 0, true)
