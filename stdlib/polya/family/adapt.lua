-- Fits the functions of a user's model to the C bridge, which holds a state as one C value.
local core = require "polya.core"

local MODEL = {
  "init", "observe", "log_evidence", "predict", "sample", "data", "inputs", "footing",
}
local RULE = { "join", "open", "log_probability", "discount" }

-- C would turn a bare list into an array. This field, which saved files hold, keeps it a table.
local LIST = "__list"
local DEEPEST = 16

---@param value any
---@param depth integer
---@return any
local function seal(value, depth)
  if type(value) ~= "table" then return value end
  if depth > DEEPEST or getmetatable(value) then
    core.raise(("a state's tables must be plain, and nest at most %d deep"):format(DEEPEST))
  end
  local copy = { [LIST] = value[1] ~= nil or nil }
  for key, item in pairs(value) do copy[key] = seal(item, depth + 1) end
  return copy
end

---In place, since C makes the tables anew for each call.
---@param value any
---@return any
local function unseal(value)
  if type(value) ~= "table" then return value end
  value[LIST] = nil
  for _, item in pairs(value) do unseal(item) end
  return value
end

---@param spec table
---@return fun(p: table, state: any, data: any, y: any): any
local function observer(spec)
  return function(p, state, data, y)
    local next_state = spec.observe(p, state, data, y)
    if next_state ~= nil then return next_state end
    if type(state) ~= "table" then core.raise("observe must return a state that is not a table") end
    return state
  end
end

---Draws each observation from the predictive given those before it.
---@param spec table
---@return fun(p: table, state: any, wanted: any): any[]
local function sampler(spec)
  local observe = observer(spec)
  return function(p, state, wanted)
    local drawn = {}
    for i = 1, spec.inputs and core.count(wanted) or wanted do
      local at = spec.inputs and core.slice(wanted, i, i) or nil
      local y = spec.predict(p, state, at):sample(1)
      if spec.data == "points" and core.type(y) == "array" then
        y = core.matrix.from_columns({ y })
      end
      state = at and observe(p, state, at, y) or observe(p, state, y, nil)
      drawn[i] = core.type(y) == "matrix" and y:row(1) or y[1]
    end
    return drawn
  end
end

---@param adapted table
---@param spec table
local function adapt_model(adapted, spec)
  local observe = observer(spec)
  local can_derive = spec.predict and spec.data ~= "labels"
  local readers = {
    log_evidence = spec.log_evidence, predict = spec.predict,
    sample = spec.sample or can_derive and sampler(spec) or nil,
  }
  for name, read in pairs(readers) do
    adapted[name] = function(p, state, argument) return read(p, unseal(state), argument) end
  end
  function adapted.observe(p, state, data, y) return seal(observe(p, unseal(state), data, y), 1) end
  function adapted.init(p)
    if not spec.init then return {} end
    local state = spec.init(p)
    if state == nil then core.raise("init must return the state of a prior") end
    return seal(state, 1)
  end
end

---@param spec table
---@param names string[]
---@return string?
local function first_given(spec, names)
  for _, name in ipairs(names) do
    if spec[name] ~= nil then return name end
  end
end

---@param spec any
local function check_shape(spec)
  if type(spec) ~= "table" then
    core.raise(("polya.family: expected a table of named fields, but got %s"):format(spec))
  end
  local name = spec.name
  if type(name) == "string" and not (name:find("^%a[%w_]*$") and load("local " .. name)) then
    core.raise(("polya.family: name is '%s', but must be a name that Lua allows"):format(name))
  end
  local of_rule, of_model = first_given(spec, RULE), first_given(spec, MODEL)
  if of_rule and of_model then
    local message = "polya.family: %s belongs to a partition rule and %s to a model; give only one"
    core.raise(message:format(of_rule, of_model))
  end
end

---Functions of the wrong type are passed on as they are, for the bridge to refuse.
---@param spec table
---@return table
return function(spec)
  check_shape(spec)
  local adapted, frozen = {}, {}
  for key, value in pairs(spec) do adapted[key], frozen[key] = value, value end
  if spec.observe then adapt_model(adapted, frozen) end
  for _, name in ipairs(MODEL) do
    if spec[name] ~= nil and type(spec[name]) ~= "function" then adapted[name] = spec[name] end
  end
  return adapted
end
