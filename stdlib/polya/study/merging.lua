-- The distance between two posteriors as the data arrive.
local core = require "polya.core"
local study = require "polya.study"

local SIZES, REPEATS, MOST_REPEATS = 50, 10, 100000

---@param format string
---@param ... any
local function refuse(format, ...)
  study.refuse("merging", format, ...)
end

---@param total integer
---@return number[]
local function default_sizes(total)
  local sizes = { 0 }
  for step = 1, total > 0 and SIZES or 0 do
    table.insert(sizes, math.floor(total ^ ((step - 1) / (SIZES - 1)) + 0.5))
  end
  sizes[#sizes] = total
  return sizes
end

---Whole, ascending and distinct.
---@param wanted any
---@param total integer
---@return integer[]
local function choose_sizes(wanted, total)
  if wanted ~= nil and (core.type(wanted) ~= "array" and type(wanted) ~= "table"
    or #wanted == 0) then
    refuse("sizes must be a list of sample sizes, but is %s", tostring(wanted))
  end
  local sizes, taken = {}, {}
  for i, size in ipairs(wanted or default_sizes(total)) do
    if type(size) ~= "number" or size ~= size or size < 0 or size >= total + 0.5 then
      refuse("sizes[%d] must be from 0 to the %d observations, but is %s", i, total, tostring(size))
    end
    local whole = math.floor(size + 0.5)
    if not taken[whole] then table.insert(sizes, whole) end
    taken[whole] = true
  end
  table.sort(sizes)
  return sizes
end

---How many random orders to take, or nil for the order given.
---@param options MergingOptions
---@param is_tally boolean
---@return integer?
local function choose_repeats(options, is_tally)
  local order, repeats = options.order, options.repeats
  if order ~= nil and order ~= "given" and order ~= "random" then
    refuse('order must be "given" or "random", but is %s', tostring(order))
  end
  if order == "given" and (is_tally or repeats) then
    refuse(is_tally and "a tally has no order of its own" or 'repeats need order = "random"')
  end
  if repeats == nil then return (is_tally or order == "random") and REPEATS or nil end
  local whole = type(repeats) == "number" and math.tointeger(repeats)
  if not whole or whole < 1 or whole > MOST_REPEATS then
    refuse("repeats must be a whole number from 1 to %d, but is %s", MOST_REPEATS,
      tostring(repeats))
  end
  return whole --[[@as integer]]
end

---A parameter that lists one value for each observation follows the order given.
---@param model any
local function refuse_to_shuffle(model)
  for _, param in ipairs(core.declaration(model).params) do
    if param.accepts.known_if_list and core.type(model[param.name]) == "array" then
      refuse("%s has a value for each observation, so their order cannot be random", param.name)
    end
  end
end

---@alias merging.Visit fun(index: integer, a: any, b: any)

---@param columns any[]
---@param cut function
---@param ... any
---@return any[]
local function cut_columns(columns, cut, ...)
  local parts = {}
  for i, column in ipairs(columns) do parts[i] = cut(column, ...) end
  return parts
end

---Each observation is learnt once. The first batch makes copies, which the rest change in place.
---@param a any
---@param b any
---@param columns any[]
---@param sizes integer[]
---@param visit merging.Visit
local function walk_in_order(a, b, columns, sizes, visit)
  local seen = 0
  for index, size in ipairs(sizes) do
    if size > 0 then
      local batch = cut_columns(columns, core.slice, seen + 1, size)
      local verb = seen == 0 and "update" or "observe"
      a, b, seen = a[verb](a, table.unpack(batch)), b[verb](b, table.unpack(batch)), size
    end
    visit(index, a, b)
  end
end

---Thinning from the largest size down gives the beginnings of one random order, whatever n is.
---@param a any
---@param b any
---@param counts any
---@param sizes integer[]
---@param visit merging.Visit
local function walk_a_tally(a, b, counts, sizes, visit)
  for index = #sizes, 1, -1 do
    counts = counts:subsample(sizes[index])
    if counts.n > 0 then
      visit(index, a:update(counts), b:update(counts)) else visit(index, a, b)
    end
  end
end

---@param a any
---@param b any
---@param columns any[]
---@param sizes integer[]
---@param visit merging.Visit
local function walk_at_random(a, b, columns, sizes, visit)
  if core.type(columns[1]) == "tally" then return walk_a_tally(a, b, columns[1], sizes, visit) end
  local order = core.slice(core.permutation(core.count(columns[1])), 1, sizes[#sizes])
  walk_in_order(a, b, cut_columns(columns, core.select, order), sizes, visit)
end

---Between priors on labels only the counts matter, and their spectrum is far quicker to thin.
---@param a any
---@param b any
---@param data any
---@return boolean
local function needs_only_counts(a, b, data)
  return a.n == 0 and core.type(data) ~= "matrix" and not a.base and not b.base
    and core.implements(a, "partition") and core.implements(b, "partition")
end

---The mean of each column over the orders; nil if the metric failed to exist in one.
---@param rows (table|false)[]
---@return table?
local function average(rows)
  local mean = {}
  for _, row in ipairs(rows) do
    if not row then return nil end
    for name, value in pairs(row) do
      if type(value) == "number" then mean[name] = (mean[name] or 0) + value end
    end
  end
  for name, sum in pairs(mean) do mean[name] = sum / #rows end
  return mean
end

---For each size, the rows that the orders gave.
---@param a any
---@param b any
---@param columns any[]
---@param sizes integer[]
---@param repeats? integer
---@param ruler study.Ruler
---@return (table|false)[][]
local function measure_orders(a, b, columns, sizes, repeats, ruler)
  local rows, total = {}, core.count(columns[1])
  for index in ipairs(sizes) do rows[index] = {} end
  local function visit(index, first, second)
    local same_in_any_order = sizes[index] == 0 or sizes[index] == total
    if same_in_any_order and #rows[index] > 0 then return end
    local row = ruler:measure(first, second)
    if row then row.n, row.k = first.n, first.k or second.k end
    table.insert(rows[index], row or false)
  end
  if not repeats then
    walk_in_order(a, b, columns, sizes, visit)
    return rows
  end
  refuse_to_shuffle(a)
  refuse_to_shuffle(b)
  if needs_only_counts(a, b, columns[1]) then
    columns = { core.tally.spectrum(core.tally(columns[1])) }
  end
  core.progress(0, repeats)
  for done = 1, repeats do
    walk_at_random(a, b, columns, sizes, visit)
    core.progress(done, repeats)
  end
  return rows
end

---@param ruler study.Ruler
---@param columns any[]
---@param repeats? integer
---@return string[]
local function notes_on(ruler, columns, repeats)
  local notes = { ruler:note() }
  if repeats then
    notes[2] = repeats == 1 and "From one random order of the data."
      or ("Means over %d random orders of the data."):format(repeats)
  elseif core.is_sorted(columns[1]) or core.is_sorted(columns[#columns]) then
    notes[2] = 'The data are sorted, which shapes this curve; {order = "random"} avoids that.'
  end
  return notes
end

---@param a any
---@param b any
---@param data any
---@param ... MergingOptions|any
---@return any
local function merging(a, b, data, ...)
  local supervised = study.learner("merging", "a", a).supervised
  if study.learner("merging", "b", b).supervised ~= supervised then
    refuse("%s and %s learn from different kinds of data: only one takes x and y", a, b)
  end
  local columns, options = study.arguments("merging", supervised, data, ...)
  options = core.check_options(options,
    study.with_distance_options { "sizes", "order", "repeats", "continue" }, "merging")
  study.refuse_second_helping("merging", "a", a, options)
  study.refuse_second_helping("merging", "b", b, options)
  study.refuse_different_data("merging", { "a", "b" }, a, b)

  local sizes = choose_sizes(options.sizes, core.count(columns[1]))
  local repeats = choose_repeats(options, core.type(columns[1]) == "tally")
  local ruler, rows = study.ruler(options), {}
  for index, orders in ipairs(measure_orders(a, b, columns, sizes, repeats, ruler)) do
    local row = average(orders)
    if row then row.n, rows[#rows + 1] = a.n + sizes[index], row end
  end
  if #rows == 0 then error(ruler.undefined, 0) end
  return require("polya.frame")(study.add_columns({
    kind = "merging", title = ("%s against %s"):format(a:prior(), b:prior()),
    notes = notes_on(ruler, columns, repeats), info = { metric = ruler.settings.metric },
  }, rows, { "n", "k", table.unpack(study.PARTS) }))
end

return merging
