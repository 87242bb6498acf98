-- How far the posterior moves over a grid of parameters.
local core = require "polya.core"
local study = require "polya.study"

local MOST_POINTS = 1000000

---@param format string
---@param ... any
local function refuse(format, ...)
  study.refuse("sensitivity", format, ...)
end

---Lists the paths to each parameter, those of nested models such as a kernel included.
---@param model any
---@param path string[]
---@param paths table<string, string[][]> by the parameter's name
---@return table<string, string[][]>
local function find_paths(model, path, paths)
  for _, param in ipairs(core.declaration(model).params) do
    local longer = table.move(path, 1, #path, 1, {})
    table.insert(longer, param.name)
    paths[param.name] = paths[param.name] or {}
    table.insert(paths[param.name], longer)
    local value = model:params()[param.name]
    if core.type(value) == "model" then find_paths(value, longer, paths) end
  end
  return paths
end

---@class sensitivity.Axis
---@field name string
---@field path string[]
---@field values any

---@param prior any
---@param options any
---@return sensitivity.Axis[]
local function choose_axes(prior, options)
  local paths, names, axes = find_paths(prior, {}, {}), {}, {}
  for name in pairs(paths) do table.insert(names, name) end
  table.sort(names)
  local allowed = study.with_distance_options(table.move(names, 1, #names, 1, {}))
  options = core.check_options(options, allowed, "sensitivity")
  for _, name in ipairs(names) do
    local values = options[name]
    if values ~= nil and (name ~= "scale" or type(values) ~= "number") then
      if #paths[name] > 1 then refuse("%s has several parameters named %s", prior, name) end
      values = core.pack(values)
      if core.type(values) ~= "array" or #values == 0 then
        refuse("%s must be a list of numbers", name)
      end
      table.insert(axes, { name = name, path = paths[name][1], values = values })
    end
  end
  if #axes < 1 or #axes > 2 then
    refuse("give the values of one or two parameters, as in {%s = {...}}", names[1] or "alpha")
  end
  return axes
end

---The table of parameters that changes every path to its value.
---@param model any
---@param changes {path: string[], value: number}[]
---@param depth integer
---@return table
local function changed_params(model, changes, depth)
  local params, nested = {}, {}
  for _, change in ipairs(changes) do
    local name = change.path[depth]
    if depth == #change.path then
      params[name] = change.value
    else
      nested[name] = nested[name] or {}
      table.insert(nested[name], change)
    end
  end
  for name, inner in pairs(nested) do
    local part = model:params()[name]
    params[name] = core.with(part, changed_params(part, inner, depth + 1))
  end
  return params
end

---@param reference any
---@param columns any[]
---@param changes table[]
---@return any
local function posterior_under(reference, columns, changes)
  local params = changed_params(reference, changes, 1)
  if core.standing(reference).carries then return core.with(reference, params) end
  return core.with(reference:prior(), params):update(table.unpack(columns))
end

---One row for each point of the grid, the first axis changing fastest.
---@param reference any
---@param columns any[]
---@param axes sensitivity.Axis[]
---@param ruler study.Ruler
---@return table[]
local function sweep(reference, columns, axes, ruler)
  local rows, points = {}, #axes[1].values * (axes[2] and #axes[2].values or 1)
  if points > MOST_POINTS then
    refuse("the grid has %d points, but the limit is %d", points, MOST_POINTS)
  end
  core.progress(0, points)
  for point = 1, points do
    local changes, rest = {}, point - 1
    for i, axis in ipairs(axes) do
      changes[i] = { path = axis.path, value = axis.values[rest % #axis.values + 1] }
      rest = rest // #axis.values
    end
    local posterior = posterior_under(reference, columns, changes)
    local row = ruler:measure(reference, posterior) or {}
    for i, axis in ipairs(axes) do row[axis.name] = changes[i].value end
    row.log_evidence, rows[point] = posterior:log_evidence(), row
    core.progress(point, points)
  end
  return rows
end

---@param prior any
---@param data any
---@param ... table<string, any>
---@return any
local function sensitivity(prior, data, ...)
  local supervised = study.learner("sensitivity", "prior", prior).supervised
  if prior.n > 0 then
    refuse("this model has already seen %d observations; give its :prior()", prior.n)
  end
  local columns, options = study.arguments("sensitivity", supervised, data, ...)
  local axes = choose_axes(prior, options)
  local ruler, names = study.ruler(options), {}
  for i, axis in ipairs(axes) do names[i], ruler.settings[axis.name] = axis.name, nil end
  local rows = sweep(prior:update(table.unpack(columns)), columns, axes, ruler)
  if not next(ruler.kinds) then error(ruler.undefined, 0) end
  local description = study.add_columns({
    kind = "sensitivity", title = ("Distance from the posterior of %s"):format(prior),
    notes = { ruler:note() }, info = { axes = names, metric = ruler.settings.metric },
  }, rows, names)
  study.add_columns(description, rows, study.PARTS)
  return require("polya.frame")(study.add_columns(description, rows, { "log_evidence" }))
end

return sensitivity
