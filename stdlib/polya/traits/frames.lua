-- Trait allocations and their forecasts, from and to frames.
local core = require "polya.core"
local frame = require "polya.frame"

local SIZES, LEAST_MORE, MOST_MORE = 50, 20, 1e15

local frames = {}

---@param format string
---@param ... any
local function refuse(format, ...)
  core.raise("traits.from_frame: " .. format:format(...))
end

---@param column any
---@param name string
local function refuse_bad_count(column, name)
  for row, count in ipairs(column) do
    if type(count) ~= "number" or not (count >= 0 and count % 1 == 0) then
      refuse("row %d has %s for '%s', but a count is a whole number of at least 0", row,
        count ~= count and "no value" or tostring(count), name)
    end
  end
end

---@param data any
---@param index? string
---@return any
local function read_wide(data, index)
  local names, columns = {}, {}
  local skipped = index and data:name_of(index)
  for j, name in ipairs(data:names()) do
    local column = data:column(j)
    local is_text = core.type(column) ~= "array"
    if name ~= skipped and not (is_text and j == 1 and not index) then
      if is_text then
        refuse("the column '%s' has text; for a long frame, give index and trait", name)
      end
      names[#names + 1], columns[#columns + 1] = name, column
    end
  end
  if #columns == 0 or #data == 0 then return core.traits.allocation({}, #data) end
  local ran, result = pcall(core.traits.from_matrix, core.matrix.from_columns(columns), names)
  for j = 1, ran and 0 or #columns do refuse_bad_count(columns[j], names[j]) end
  return ran and result or error(result, 0)
end

---@param data any
---@param options any
---@return any allocation
function frames.read(data, options)
  if not frame.is(data) then refuse("expected a frame, but got %s", tostring(data)) end
  options = core.check_options(options, { "index", "trait", "count", "n" }, "traits.from_frame")
  local index, trait, count, n = options.index, options.trait, options.count, options.n
  if not trait and table.concat(data:names(), " "):lower() == "index trait count" then
    index, trait, count, n = "index", "trait", "count", n or data:info().n
  end
  if trait and not index then refuse("a long frame needs index as well as trait") end
  if trait then
    return core.traits.from_columns(data:column(index), data:column(trait),
      count and data:column(count), n)
  end
  if count or n then refuse("count and n are for a long frame, which needs index and trait") end
  return read_wide(data, index)
end

---@type table<string, fun(allocation: any): table>
local LAYOUTS = {
  long = function(allocation)
    local cells = core.allocation_cells(allocation)
    return {
      { "index", cells.indices }, { "trait", core.select(cells.names, cells.traits) },
      { "count", cells.counts }, info = { n = allocation.n },
    }
  end,
  wide = function(allocation)
    local counts, columns = allocation:matrix(), {}
    for j, name in ipairs(allocation:names()) do
      columns[j] = { tostring(math.type(name) and math.tointeger(name) or name), counts:column(j) }
    end
    return columns
  end,
  edges = function(allocation)
    local ends = core.allocation_cells(allocation, true)
    return { { "from", ends[1] }, { "to", ends[2] } }
  end,
}

---@param allocation any
---@param layout? string
---@return any frame
function frames.write(allocation, layout)
  local lay_out = LAYOUTS[layout or "long"]
    or core.raise("frame: " .. core.unknown("layout", tostring(layout),
      { "long", "wide", "edges" }))
  return frame(lay_out(allocation))
end

---@param prediction any
---@return any frame
function frames.prediction(prediction)
  local descending = -prediction.chances ---@type any
  local order = descending:order()
  return frame {
    { "trait", core.select(prediction.names, order) },
    { "chance", core.select(prediction.chances, order), format = "%.4g" },
    notes = { ("The number of new traits at the next index %s mean %.4g.")
      :format(prediction.independent and "is Poisson, with" or "has", prediction.expected_new) },
  }
end

---Whole and distinct, from 0 to `last`, and closer together near 0, where curves bend.
---@param last number
---@return number[]
function frames.sizes_up_to(last)
  local sizes = { 0 }
  for i = 1, SIZES do
    local size = math.ceil(last * (i / SIZES) ^ 2)
    if size > sizes[#sizes] then table.insert(sizes, size) end
  end
  return sizes
end

---@param model any
---@param more? number
---@return any frame
function frames.accumulation(model, more)
  more = more or math.max(model.n, LEAST_MORE)
  if type(more) ~= "number" or not (more >= 0 and more <= MOST_MORE and more % 1 == 0) then
    core.raise(("accumulation: more is %s, but must be a whole number from 0 to %g")
      :format(tostring(more), MOST_MORE))
  end
  local n, k, low, high = {}, {}, {}, {}
  for i, size in ipairs(frames.sizes_up_to(more)) do
    local law = model:new_law(size)
    n[i], k[i] = model.n + size, model.k + law:mean()
    low[i], high[i] = model.k + law:quantile(0.025), model.k + law:quantile(0.975)
  end
  return frame {
    { "n", n }, { "k", k, format = "%.5g" }, { "low", low }, { "high", high },
    title = ("Traits to expect under %s"):format(model), notes = { "The band holds 95%." },
    kind = "trait_accumulation",
  }
end

return frames
