-- usage: polya calls.lua TOPIC...
--
-- Runs each help topic's example, notes the calls that it makes of polya's functions, and repeats
-- each with one argument, field or item at a time made hostile. Every such call must return or
-- raise a Lua error of our own wording, give no NaN, and leak nothing. Prints what does not.
local core = require "polya.core"
local topics = require "polya.help.topics"

local NIL = {}
local HOSTILE = {
  NIL, false, "", "text", 0, -1, 0.5, 1e-300, 1e15, -1e15, 1e300, math.maxinteger, math.mininteger,
  0 / 0, math.huge, -math.huge, {}, { {} }, { 0 / 0 }, { 1, nil, 3 }, { -1, 0 }, { 1e300, -1e300 },
  { "a", "b" }, { { 1, 2 }, { 3 } }, { { 1, 2, 3 }, { 4, 5, 6 } }, { unknown = 1 },
  function() error("the callback fails") end, function() return 0 / 0 end, function() end,
  coroutine.create(print), array {}, law.cauchy(0, 1), measure({ 1 }, { 2 }), tally {},
}
local SLOWEST = 20 -- seconds of processor time; a refusal past a limit must not take long

local faults = 0

local function fault(format, ...)
  faults = faults + 1
  io.stderr:write(format:format(...), "\n")
end

local function is_polyas(f)
  local source = debug.getinfo(f, "S")
  if source.what == "C" then return core.declaration(f) ~= nil end
  return source.source:find(core.home, 1, true) ~= nil
end

-- The arguments of the function that a call hook has just seen entered.
local function arguments_of(called)
  local args = { n = called.ntransfer }
  for i = 1, args.n do args[i] = select(2, debug.getlocal(3, called.ftransfer + i - 1)) end
  for i = -1, called.what == "Lua" and -10 or 0, -1 do
    local name, value = debug.getlocal(3, i)
    if name then args.n, args[args.n + 1] = args.n + 1, value end
  end
  return args
end

local function record_calls(topic)
  local calls = {}
  local example = assert(load(topic.example, "=example", "t", setmetatable({}, { __index = _G })))
  debug.sethook(function()
    local called, caller = debug.getinfo(2, "fnrS"), debug.getinfo(3, "S")
    if caller and caller.source == "=example" and is_polyas(called.func) then
      table.insert(calls, { f = called.func, name = called.name or "?", args = arguments_of(called),
        has_lua_self = called.what == "Lua" and called.namewhat == "method" })
    end
  end, "c")
  local ran, message = pcall(example)
  debug.sethook()
  if not ran then fault("%s: its example fails: %s", topic.name, message) end
  return calls
end

local function is_plain(value) return type(value) == "table" and not getmetatable(value) end

local function with(original, key, value)
  local copy = {}
  for k, v in pairs(original) do copy[k] = v end
  if value == NIL then copy[key] = nil else copy[key] = value end
  return copy
end

-- The keys to attack in a table: its first item, its names, and the declared names that it lacks.
local function keys_of(value, declared)
  local keys, seen = { value[1] ~= nil and 1 or nil }, {}
  for key in pairs(value) do seen[key] = type(key) == "string" or nil end
  for _, param in ipairs(declared or {}) do seen[param.name] = true end
  for key in pairs(seen) do table.insert(keys, key) end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

local function variants_of(call)
  local declaration = core.declaration(call.f) or { params = {} }
  local shift = (declaration.kind == "method" or is_plain(call.args[1]) == false
    and type(call.args[1]) == "table" and core.declaration(call.args[1])) and 1 or 0
  local is_family, variants = declaration.kind == "family", {}
  local first = call.has_lua_self and 2 or 1 -- without its colon, such a method gets Lua's error
  for i = first, math.max(call.args.n + 1, is_family and 0 or #declaration.params + shift) do
    local given = call.args[i]
    local fields = is_family and declaration.params or (declaration.params[i - shift] or {}).fields
    for _, value in ipairs(HOSTILE) do
      table.insert(variants, { i, value, with(call.args, i, value) })
      for _, key in ipairs((is_plain(given) or given == nil and not is_family)
        and keys_of(given or {}, fields) or {}) do
        local changed = with(given or {}, key, value)
        table.insert(variants, { i .. "." .. key, value, with(call.args, i, changed) })
      end
    end
  end
  return variants
end

local function has_nan(value)
  return value ~= value or core.type(value) == "array" and #value:missing() > 0
end

local function holds_nan(value)
  return value ~= value or is_plain(value) and has_nan(value[1])
end

local function shown(value)
  return value == NIL and "nil" or is_plain(value) and "{" .. shown(value[1] or NIL) .. " ...}"
    or tostring(value)
end

-- Arrays and frames hold NaN as a missing value, so they may return one, as IEEE does.
local function may_give_nan(topic, value)
  return holds_nan(value) and topic.name:find("^frame") or topic.name:find("^array")
    or topic.name:find("^matrix") or topic.name:find("^labels")
end

local function attempt(topic, call, place, value, args)
  local what = ("%s: %s, argument %s = %s"):format(topic.name, call.name, place, shown(value))
  if os.getenv("HOSTILE_TRACE") then io.stderr:write(what, "\n") end
  local started = os.clock()
  local ran, result = pcall(call.f, table.unpack(args, 1,
    math.max(args.n, tonumber(tostring(place):match("%d+")))))
  if ran then ran, result = pcall(function() return tostring(result) and result end) end
  if os.clock() - started > SLOWEST then fault("%s took %.0f s", what, os.clock() - started) end
  if ran and has_nan(result) and not may_give_nan(topic, value) then fault("%s gave NaN", what) end
  if not ran and tostring(result):find(core.home, 1, true) then fault("%s: %s", what, result) end
end

local function attack(topic)
  local own_name = topic.name:match("[%w_]+$")
  local calls, chosen = record_calls(topic), nil
  for _, call in ipairs(calls) do
    if call.name == own_name then chosen = chosen or call end
  end
  chosen = chosen or calls[#calls]
  for _, variant in ipairs(chosen and variants_of(chosen) or {}) do
    attempt(topic, chosen, table.unpack(variant))
  end
end

local function bytes_held()
  collectgarbage()
  collectgarbage()
  return core.bytes_in_use()
end

local wanted = {}
for _, name in ipairs(arg) do wanted[name] = true end
for _, topic in ipairs(topics.catalogue().list) do
  if wanted[topic.name] then
    seed(1)
    local before = bytes_held()
    attack(topic)
    local leaked = bytes_held() - before
    if leaked > 0 and not topic.name:find("^polya%.") then
      fault("%s leaked %d bytes", topic.name, leaked)
    end
  end
end
os.exit(faults == 0, true)
