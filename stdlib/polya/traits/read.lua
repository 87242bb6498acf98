-- Reads the table that a job is given as an allocation, and refuses what is ambiguous.
local core = require "polya.core"
local job = require "polya.job"

local ID_WORDS = " id index site plot sample station quadrat transect document doc subject year "
local SUM_WORDS = " total totals sum "
local LEAST_TELLING = 4

---Whether the name is one of the words, alone or as in "site_id" and "Plot No.".
---@param name any
---@param words string
---@return boolean
local function is_among(name, words)
  local lower = tostring(name):lower()
  local word = lower:match("^(%a+)[%s%p]*$") or lower:match("^(%a+)[%s%p]+id$")
    or lower:match("^(%a+)[%s%p]+no%.?$")
  return word ~= nil and words:find(" " .. word .. " ", 1, true) ~= nil
end

---@param column any
---@return boolean
local function only_rises(column)
  for row = 2, #column do
    if column[row] <= column[row - 1] then return false end
  end
  return #column >= LEAST_TELLING
end

---Text with a number in most of its cells is a column of counts with a slip in it.
---@param column any
---@return boolean
local function is_text(column)
  if core.type(column) ~= "labels" then return false end
  local numbers = 0
  for row = 1, #column do numbers = numbers + (tonumber(column[row]) and 1 or 0) end
  return 2 * numbers <= #column
end

---R and pandas write the rows' names under an empty heading, which is read as "column1".
---@param data any
---@return boolean
local function has_row_names(data)
  local names = data:names()
  return names[1] == "column1" and #names > 1 and names[2] ~= "column2"
end

---The column that names the rows, if there is one.
---@param data any
---@param wanted? string
---@return string?
local function choose_names(data, wanted)
  if wanted then
    return wanted ~= "none" and select(2, job.column(data, wanted, "--index")) or nil
  end
  local name, column = data:name_of(1), data:column(1)
  if is_text(column) or is_among(name, ID_WORDS) or has_row_names(data) then return name end
  for j, other in ipairs(data:names()) do
    if is_among(other, ID_WORDS) and is_text(data:column(j)) then return other end
  end
  if core.type(column) == "array" and only_rises(column) then
    job.fail(("the first column, '%s', could be counts or the rows' numbers: give "
      .. "--index '%s' if it names the rows, or else --index none"):format(name, name))
  end
end

---@param data any
---@param name string
---@param column any
---@param options table
---@return any counts
local function counts_in(data, name, column, options)
  local missing = column:missing()
  if #missing > 0 and core.type(column) == "array" then
    if not options.missing_is_zero then
      job.fail(("line %d has no value for '%s'; if that means none were found, give "
        .. "--missing-is-zero"):format(data:line_of(missing[1]), name))
    end
    for _, row in ipairs(missing) do column[row] = 0 end
  elseif core.type(column) ~= "array" then
    if is_text(column) then
      job.fail(("the column '%s' has text, such as '%s' on line %d. If it names the traits, give "
        .. "--index NAME --trait '%s'; to leave it out, --ignore '%s'")
        :format(name, column[1], data:line_of(1), name, name))
    end
    column = job.numbers(data, name)
  end
  if options.presence then
    for row = 1, #column do
      if column[row] > 0 and column[row] < math.huge then column[row] = 1 end
    end
  end
  local excess = column % 1 + (column:abs() - column) -- NaN if infinite, and 0 for a count
  local row = excess:missing()[1] or excess:max() > 0 and excess:order()[#excess]
  if row then
    local value = column[row]
    job.fail(("line %d has %.15g for '%s', but a count is a whole number of at least 0%s")
      :format(data:line_of(row), value, name,
        value > 0 and value % 1 > 0 and "; for cover or biomass, give --presence" or ""))
  end
  return column
end

---@param data any
---@param options table
---@return any allocation, string layout
local function read_wide(data, options)
  local index, left_out, names, columns = choose_names(data, options.index), {}, {}, {}
  for _, name in ipairs(options.ignore or {}) do left_out[data:name_of(name)] = true end
  for j, name in ipairs(data:names()) do
    if name ~= index and not left_out[name] then
      if is_among(name, SUM_WORDS) and not options.index then
        job.fail(("the column '%s' may be a sum of the others: give --ignore '%s', or keep it by "
          .. "giving --index"):format(name, name))
      end
      names[#names + 1], columns[#columns + 1] =
        name, counts_in(data, name, data:column(j), options)
    end
  end
  if #columns == 0 then job.fail("there is no column of counts") end
  local counts = core.matrix.from_columns(columns)
  local named = index == "column1" and ", named by the first column"
    or index and (", named by '%s'"):format(index) or ""
  if not options.transpose then
    return core.traits.from_matrix(counts, names), "a row for each index" .. named
  end
  return core.traits.from_matrix(counts:transposed(), index and (job.column(data, index))),
    "a row for each trait" .. named
end

---@param data any
---@param options table
---@return any allocation, string layout
local function read_long(data, options)
  if not options.index then
    job.fail("--trait needs --index, the column that names the sites or documents")
  end
  local indices, names = job.column(data, options.index, "--index"),
    job.column(data, options.trait, "--trait")
  local count = options.count and data:name_of(tonumber(options.count) or options.count)
  local counts = count and counts_in(data, count, data:column(count), options)
  return core.traits.from_columns(indices, names, counts),
    count and "a row for each index and trait"
      or "each row as one occurrence (--count names a column of counts)"
end

---@param options table those of the job compare-traits
---@return any allocation, string layout
return function(options)
  local data = job.read(options)
  if #data == 0 then job.fail("the file has no rows of data") end
  if options.trait then return read_long(data, options) end
  if options.count then job.fail("--count is for a long table, which needs --index and --trait") end
  return read_wide(data, options)
end
