autocmd BufNewFile,BufRead *.egr setfiletype egr
