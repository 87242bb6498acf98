-- Reads a stream from standard input, and predicts each value before it learns it.
local job = require "polya.job"

-- The parameters are first fitted to this many rows, and again each time that the rows double.
local FIRST_FIT = 16
local COLUMNS = { "x", "y", "mean", "sd", "log_pdf" }

---@param line string
---@return number[] numbers of the fields that are finite numbers
---@return integer fields
local function numbers_of(line)
  local separator = line:match("[\t;]") or line:match(",") or " "
  local numbers, fields = {}, 0
  for field in (line .. separator):gmatch("(.-)" .. (separator == " " and " +" or separator)) do
    local number = tonumber(field:match('^%s*"(.*)"%s*$') or field)
    if number and math.abs(number) < math.huge then table.insert(numbers, number) end
    fields = fields + 1
  end
  return numbers, fields
end

---The rows of standard input, as they come. Lines of words before the first are its header.
---@return fun(): number?, number?
local function rows()
  return coroutine.wrap(function()
    local line_number, count, width = 0, 0, nil
    for raw in io.lines() do
      local line = raw:gsub("^\u{FEFF}", ""):match("^ *(.-)[%s,;]*$")
      local numbers, fields = numbers_of(line)
      local is_header = count == 0 and #numbers == 0 and line:find("%a")
      line_number = line_number + 1
      if #numbers == fields and fields <= 2 and fields == (width or fields) then
        count, width = count + 1, fields
        coroutine.yield(width == 2 and numbers[1] or count, numbers[width])
      elseif line ~= "" and not is_header then
        job.fail(("line %d is '%.60s', but every line must be two numbers, x and y, or every line "
          .. "y alone"):format(line_number, line))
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
  details = "Each line has x and y, or y alone, for which x counts the rows. For each, a line of CSV "
    .. "is written at once, with the mean and sd that a Matérn process predicted, and the log "
    .. "density of y. A row takes constant time if x never decreases. Unless the parameters are "
    .. "given they are learned from the rows so far, and the first two rows have no prediction.",
  example = "polya --run stream-gp < readings.csv",
  options = {
    { "nu", value = "NU", choices = { "0.5", "1.5", "2.5" }, default = "1.5", help = "the smoothness" },
    { "lengthscale", value = "L", type = "number", help = "in the units of x" },
    { "variance", value = "V", type = "number", help = "of the signal" },
    { "noise-sd", value = "S", type = "number", help = "the sd of the noise" },
    { "mean", value = "M", type = "number", help = "the prior mean, with the other three; 0 if left out" },
  },
}, arg, function(options, report)
  local model, tunes = first_model(options)
  local kept = {}
  io.stdout:setvbuf("line")
  if not options.json then io.write(table.concat(COLUMNS, ","), "\n") end
  for x, y in rows() do
    local row, text = { x = x, y = y }, ",,"
    if not tunes or model.n >= 2 then
      local next_y = model:predict(x)
      row.mean, row.sd, row.log_pdf = next_y:mean(), next_y:sd(), next_y:log_pdf(y)
      text = ("%.10g,%.6g,%.6g"):format(row.mean, row.sd, row.log_pdf)
    end
    if not options.json then io.write(("%.15g,%.15g,%s\n"):format(x, y, text)) end
    if options.json or options.out then table.insert(kept, row) end
    model:observe(x, y)
    if tunes then model = retune(model) end
  end
  if #kept > 0 then report:table("predictions", frame.from_rows(kept, COLUMNS), { show = false }) end
end)
