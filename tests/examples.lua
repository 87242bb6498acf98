-- usage: polya tests/examples.lua WORD PAGE...
-- Runs the examples of the help and of the pages, where the name holds WORD, in the current folder.
-- They print to standard output, so the verdicts go to standard error.
local topics = require "polya.help.topics"

local word = arg[1]
local passed, failed = 0, 0

local function fail(name, message)
  failed = failed + 1
  io.stderr:write(("FAILED %s: %s\n"):format(name, message))
end

local function run(name, code)
  seed(1)
  local started = os.clock()
  local chunk, problem = load(code, "=" .. name, "t", setmetatable({}, { __index = _G }))
  local ran = false
  if chunk then ran, problem = pcall(chunk) end
  if ran then passed = passed + 1 else fail(name, problem) end
  local seconds = os.clock() - started
  if seconds > 2 then io.stderr:write(("slow: %s took %.0f s\n"):format(name, seconds)) end
end

-- A class of values needs no example of its own, and a namespace has those of its contents.
local function check_topic(topic)
  local is_group = topic.kind == "class" or topic.kind == "namespace"
  if topic.kind ~= "class" and not topic.summary then fail(topic.name, "it has no summary") end
  if topic.example then
    run(topic.name, topic.example)
  elseif not is_group then
    fail(topic.name, "it has no example")
  end
end

-- The page with all but its Lua blanked, so that line numbers hold and locals carry over.
local function code_of(path)
  local lines, inside = {}, false
  for line in io.lines(path) do
    inside = inside and not line:find("^%s*```")
    lines[#lines + 1] = inside and line or ";"
    inside = inside or line:find("^%s*```lua%s*$") ~= nil
  end
  return table.concat(lines, "\n")
end

for _, topic in ipairs(topics.catalogue().list) do
  if topic.name:find(word, 1, true) then check_topic(topic) end
end
for _, path in ipairs({ table.unpack(arg, 2) }) do
  local name = path:match("[^/]+$")
  if name:find(word, 1, true) then run(name, code_of(path)) end
end

io.stderr:write(("%d examples and pages ran, %d failed\n"):format(passed, failed))
os.exit(failed == 0 and passed > 0, true)
