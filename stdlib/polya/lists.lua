-- The verbs that arrays, matrices and labels share.
local core = require "polya.core"

local lists = {}

---The items from `first` to `last`. A negative index counts from the end, as in `string.sub`.
---```lua
---print(array{5, 6, 7, 8}:slice(2, 3), array{5, 6, 7, 8}:slice(-2))
---```
---@param list any an array, a matrix or labels
---@param first integer
---@param last? integer by default the last item
---@return any
function lists.slice(list, first, last)
  ---@param index any
  local function from_start(index)
    return type(index) == "number" and index < 0 and #list + 1 + index or index
  end
  return core.slice(list, from_start(first), from_start(last or -1))
end

---The items at these indices, in their order.
---```lua
---local x = array{30, 10, 20}
---print(x:select(x:order()))
---```
---@param list any an array, a matrix or labels
---@param indices integer[]
---@return any
function lists.select(list, indices)
  return core.select(list, indices)
end

---The items for which a function is true.
---```lua
---print(array{1, -2, 3}:where(function(x) return x > 0 end))
---```
---@param list any an array, a matrix or labels
---@param holds fun(item: any, index: integer): any
---@return any
function lists.where(list, holds)
  if type(holds) ~= "function" then
    core.raise("where: expected a function, but got " .. tostring(holds))
  end
  local kept = {}
  for i = 1, #list do
    if holds(list[i], i) then kept[#kept + 1] = i end
  end
  return core.select(list, kept)
end

---The items as a Lua table; for a matrix, a table of rows.
---```lua
---print(table.unpack(array{1, 2, 3}:totable()))
---```
---@param list any an array, a matrix or labels
---@return any[]
function lists.totable(list)
  local items = core.totable(list)
  if core.type(list) == "matrix" then
    for i, row in ipairs(items) do items[i] = lists.totable(row) end
  end
  return items
end

for _, name in ipairs { "array", "matrix", "labels" } do
  core.extend(name, {
    slice = lists.slice, select = lists.select, where = lists.where, totable = lists.totable,
  })
end

---The indices that sort numbers from the largest down; missing ones still come last.
---@param numbers any
---@return any
function lists.descending(numbers)
  local negated = -numbers --[[@as any]]
  return negated:order()
end

---One stray cell makes a column text, and a summary of it should say which.
---@package
---@param labels any
local function refuse_summary(labels)
  local row = core.try_numbers(labels)
  if type(row) ~= "number" then core.raise("these are labels; :numbers() reads them as numbers") end
  core.raise(("these are labels, not numbers: row %d has '%s'"):format(row, labels[row]))
end

for _, verb in ipairs { "sum", "mean", "sd", "min", "max", "quantile" } do
  core.extend("labels", { [verb] = refuse_summary })
end

---@package
---@param numbers any
local function refuse_years(numbers)
  core.raise(("these are numbers, not dates: if %s is a spreadsheet's count of days, format the "
    .. "column as 2024-01-31 and save it again"):format(numbers[1]))
end

core.extend("array", { years = refuse_years })

return lists
