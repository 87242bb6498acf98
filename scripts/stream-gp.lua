-- Reads a stream from standard input, and predicts each value before it learns it.
local core = require "polya.core"
local job = require "polya.job"

-- The parameters are first fitted to this many rows, and again each time that the rows double.
local FIRST_FIT = 16
local COLUMNS = { "x", "y", "mean", "sd", "log_pdf" }
local MISSING = { [""] = true, NA = true, NaN = true, nan = true }

---Splits a line at the separators that are not inside quotes.
---@param line string
---@param separator string
---@return string[]
local function fields_of(line, separator)
  local fields, at, text = {}, 1, line .. separator
  local ending = separator == " " and " +()" or " *" .. separator .. " *()"
  while at <= #text do
    local field, after = text:match('^"([^"]*)"' .. ending, at)
    if not field then field, after = text:match("^(.-)" .. ending, at) end
    fields[#fields + 1], at = field, after
  end
  return fields
end

---A number as a spreadsheet may spell it, unless the decimal mark is in doubt, as in 1,234.
---@param field string
---@return number?
local function spelled_number(field)
  local readings = {}
  for _, decimal in ipairs { ".", "," } do
    local numbers = core.try_numbers(core.pack { field }, decimal)
    if core.type(numbers) == "array" then table.insert(readings, numbers[1]) end
  end
  return readings[1] == readings[#readings] and readings[1] or nil
end

---@param field string?
---@return number?
local function number_of(field)
  local number = tonumber(field) or field and spelled_number(field)
  return number and math.abs(number) < math.huge and number or nil
end

---A number, or an ISO date in years.
---@param field string?
---@return number?
local function input_of(field)
  if not field or not field:find("^%d%d%d%d%-%d%d") then return number_of(field) end
  local years = core.try_years(core.pack { field })
  return core.type(years) == "array" and years[1] or nil
end

---@param name string a column's name or its number
---@param fields string[] of the first line
---@param is_header boolean
---@return integer?
local function column_of(name, fields, is_header)
  for column, field in ipairs(is_header and fields or {}) do
    if field == name then return column end
  end
  for column, field in ipairs(is_header and fields or {}) do
    if field:lower() == name:lower() then return column end
  end
  local column = math.tointeger(tonumber(name))
  if column and fields[column] then return column end
  return job.fail(is_header and core.unknown("column", name, fields)
    or ("there is no header, so '%s' must be a number from 1 to %d"):format(name, #fields))
end

---@class StreamLayout
---@field separator string
---@field is_header boolean whether the first line is one
---@field x integer? without it, x counts the rows
---@field y integer
---@field width integer

---@param line string the first
---@param options table
---@return StreamLayout
local function layout_of(line, options)
  local separator = line:gsub('"[^"]*"', ""):match("[\t;]") or line:match(",") or " "
  local fields, is_header = fields_of(line, separator), line:find("%a") ~= nil
  for _, field in ipairs(fields) do is_header = is_header and not input_of(field) end
  while #fields > 1 and fields[#fields] == "" do table.remove(fields) end
  if #fields > 2 and not options.y then
    job.fail(("there are %d columns; choose with --y, and with --x unless it counts the rows")
      :format(#fields))
  end
  local x = options.x and column_of(options.x, fields, is_header)
  local y = options.y and column_of(options.y, fields, is_header)
  if #fields == 2 then x, y = x or (3 - (y or 2)), y or (3 - (x or 1)) end
  return { separator = separator, is_header = is_header, x = x, y = y or 1, width = #fields }
end

---@param line string
---@param layout StreamLayout
---@param count integer of the rows, with this one
---@return number? x
---@return number? y nil if it is missing
---@return string? problem
local function parse_row(line, layout, count)
  local fields = fields_of(line, layout.separator)
  while #fields > layout.width and fields[#fields] == "" do table.remove(fields) end
  if #fields ~= layout.width then
    return nil, nil, ("it has %d columns, and the first line has %d"):format(#fields, layout.width)
  end
  local x, y = not layout.x and count or input_of(fields[layout.x]), number_of(fields[layout.y])
  if not x then return nil, nil, "x must be a number or an ISO date" end
  if not y and not MISSING[fields[layout.y]] then return nil, nil, "y must be a number, or NA" end
  return x, y
end

---The rows of standard input, as they come.
---@param options table
---@return fun(): number?, number?
local function rows(options)
  return coroutine.wrap(function()
    local line_number, count, layout = 0, 0, nil
    for raw in io.lines() do
      local line, is_first = raw:gsub("^\u{FEFF}", ""):match("^ *(.-)[ \r]*$"), not layout
      line_number = line_number + 1
      if line:find("[^%s,;]") then
        layout = layout or layout_of(line, options)
        if not (is_first and layout.is_header) then
          count = count + 1
          local x, y, problem = parse_row(line, layout, count)
          if not x then
            job.fail(("line %d is '%.60s', but %s"):format(line_number, line, problem))
          end
          coroutine.yield(x, y)
        end
      end
    end
    if count == 0 then job.fail("standard input had no rows of numbers") end
  end)
end

---Too few rows to fit: split their variance evenly between f and the noise.
---@param nu number
---@param x any
---@param y any
---@return any
local function rough_guess(nu, x, y)
  local variance = y:sd() > 0 and y:sd() ^ 2 / 2 or 1
  local lengthscale = x:sd() > 0 and 2 * x:sd() or 1
  local k = kernel.matern { nu = nu, lengthscale = lengthscale, variance = variance }
  return gp { kernel = k, noise_sd = math.sqrt(variance), mean = y:mean() }:update(x, y)
end

---@param model any
---@return any
local function retune(model)
  local n = model.n
  if n < 2 or (n > FIRST_FIT and n & (n - 1) ~= 0) then return model end
  local seen = model:data()
  if n < FIRST_FIT then return rough_guess(model.kernel.nu, seen.x, seen.y) end
  return model:prior():fit(seen.x, seen.y)
end

---@param options table
---@return any prior, boolean tunes
local function first_model(options)
  local given = options.lengthscale or options.variance or options.noise_sd or options.mean
  if given and not (options.lengthscale and options.variance and options.noise_sd) then
    job.fail("give all of --lengthscale, --variance and --noise-sd, or none to have them fitted")
  end
  local k = kernel.matern {
    nu = tonumber(options.nu), lengthscale = options.lengthscale, variance = options.variance,
  }
  return gp { kernel = k, noise_sd = options.noise_sd or 1, mean = options.mean }, not given
end

job.run({
  name = "stream-gp",
  summary = "Reads a stream from standard input, and predicts each value before it learns it.",
  details = "Each line has x and y, or y alone, for which x counts the rows; --x and --y choose "
    .. "among more columns. x may be an ISO date, which is read in years, and may come in any "
    .. "order. For each line, one of CSV is written at once, with the mean and sd that a Matérn "
    .. "process predicted, and the log density of y. A y that is empty or NA is only predicted. "
    .. "Unless the parameters are given they are learned from the rows so far, and the first two "
    .. "rows have no prediction.",
  example = "polya --run stream-gp < readings.csv",
  options = {
    { "x", value = "COLUMN", help = "the name or the number of the input's column" },
    { "y", value = "COLUMN", help = "the same for the value to predict" },
    { "nu", value = "NU", choices = { "0.5", "1.5", "2.5" }, default = "1.5",
      help = "the smoothness" },
    { "lengthscale", value = "L", type = "number", help = "in the units of x" },
    { "variance", value = "V", type = "number", help = "of the signal" },
    { "noise-sd", value = "S", type = "number", help = "the sd of the noise" },
    { "mean", value = "M", type = "number",
      help = "the prior mean, with the other three; 0 if left out" },
  },
}, arg, function(options, report)
  local model, tunes = first_model(options)
  local kept = {}
  io.stdout:setvbuf("line")
  if not options.json then io.write(table.concat(COLUMNS, ","), "\n") end
  for x, y in rows(options) do
    local row, text = { x = x, y = y }, ",,"
    if not tunes or model.n >= 2 then
      local next_y = model:predict(x)
      row.mean, row.sd, row.log_pdf = next_y:mean(), next_y:sd(), y and next_y:log_pdf(y)
      text = ("%.10g,%.6g,"):format(row.mean, row.sd) .. (y and ("%.6g"):format(row.log_pdf) or "")
    end
    text = ("%.15g,%s,%s\n"):format(x, y and ("%.15g"):format(y) or "", text)
    if not options.json then io.write(text) end
    if options.json or options.out then table.insert(kept, row) end
    if y then model:observe(x, y) end
    if y and tunes then model = retune(model) end
  end
  if #kept > 0 then
    report:table("predictions", frame.from_rows(kept, COLUMNS), { show = false })
  end
end)
