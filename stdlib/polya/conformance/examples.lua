-- Runs an example from the help in silence, and notes the models, data and distances in it.
local core = require "polya.core"

---@class Watched
---@field models any[] each that a C function returned
---@field lessons {model: any, data: any[]}[] each posterior, with the arguments that made it
---@field distances any[][] the arguments of each call of `distance`
---@field problem? string the error that stopped it

local examples = {}

local LEARNS = { update = true, observe = true, fit = true }

local function ignore() end

---@return table
local function environment()
  local quiet = {
    print = ignore, plot = ignore, help = ignore, seed = function() return core.seed() end,
    io = setmetatable({ write = ignore }, { __index = io }),
  }
  return setmetatable(quiet, { __index = _G })
end

---The arguments, or the results, of the call that a hook has been told of.
---@param call table from debug.getinfo
---@return any[]
local function transferred(call)
  local values = {}
  for i = 1, call.ntransfer do values[i] = select(2, debug.getlocal(3, call.ftransfer + i - 1)) end
  return values
end

---A hook sees every call of a C function, and so also the models of families with no constructor.
---@param watched Watched
---@return fun(event: string)
local function spy(watched)
  local polya, names, pending = require "polya", {}, nil
  local measures = { [getmetatable(polya.distance).__call] = 2, [polya.distance.detail] = 1 }
  return function(event)
    local call = debug.getinfo(2, "fSr")
    if call.what ~= "C" then return end
    local values = transferred(call)
    if event ~= "return" and measures[call.func] then
      table.insert(watched.distances, { table.unpack(values, measures[call.func], call.ntransfer) })
    end
    if core.type(values[1]) ~= "model" then return end
    names[call.func] = names[call.func] or (core.declaration(call.func) or { name = "" }).name
    if event ~= "return" then
      pending = LEARNS[names[call.func]] and { table.unpack(values, 2, 3) } or pending
      return
    end
    table.insert(watched.models, values[1])
    if LEARNS[names[call.func]] then
      table.insert(watched.lessons, { model = values[1], data = pending })
    end
  end
end

---@type table<string, Watched>
local cache = {}

---@param code string
---@return Watched
function examples.watch(code)
  if cache[code] then return cache[code] end
  local watched = { models = {}, lessons = {}, distances = {} }
  local chunk, problem = load(code, "=example", "t", environment())
  if chunk then
    debug.sethook(spy(watched), "cr")
    local ran, failure = pcall(chunk)
    debug.sethook()
    problem = not ran and tostring(failure) or nil
  end
  if problem and problem:find("interrupted!?$") then error(problem, 0) end
  watched.problem, cache[code] = problem, watched
  return watched
end

return examples
