" :make proves the current file. The lines of a counterexample follow its error in the quickfix list.
let current_compiler = 'egc'

CompilerSet makeprg=egc\ prove\ %:S
CompilerSet errorformat=%f:%l:%c:\ %trror:\ %m,%f:%l:%c:\ %tote:\ %m,%f:\ %trror:\ %m
