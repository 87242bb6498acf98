-- Starting the program. The time includes the shell that starts it.
local check = require "check"

local function starting(arguments)
  local command = ("exec %s %s >/dev/null"):format(check.program, arguments)
  return function()
    return function() assert(os.execute(command)) end
  end
end

return {
  { name = "startup", setup = starting "-e ''", seconds = 0.015 },
  { name = "startup_help", setup = starting "-e 'help(ngg)'", seconds = 0.05 },
}
