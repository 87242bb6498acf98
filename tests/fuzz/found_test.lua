-- Inputs that once broke the CSV reader or restore. Each must now give a value or a Lua error;
-- the sanitizer builds see the rest.
local check = require "check"

for path in check.shell("ls tests/fuzz/found/*"):gmatch("[^\n]+") do
  check.test(path, function()
    local bytes = check.read(path)
    local ran, outcome
    if path:find("/csv%-") then
      ran, outcome = pcall(csv.read, check.scratch("found.csv", bytes:sub(2)))
    else
      dofile "tests/fuzz/restore.lua"(bytes)
      local sealed = require("polya.store.envelope").seal(bytes)
      ran, outcome = pcall(restore, check.scratch("found.polya", sealed))
    end
    if not ran then check.contains(outcome, "found.") end
  end)
end
