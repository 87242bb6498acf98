-- Starting the program. One shell starts it many times, so that the shell's own start is left out.
local check = require "check"

local STARTS = 20

local function starting(name, arguments, seconds)
  local command = ("%s %s >/dev/null || exit 1\n"):format(check.program, arguments):rep(STARTS)
  return {
    name = name, repeats = STARTS, seconds = seconds,
    setup = function() return function() assert(os.execute(command)) end end,
  }
end

return { starting("startup", "-e ''", 0.015), starting("startup_help", "-e 'help(ngg)'", 0.05) }
