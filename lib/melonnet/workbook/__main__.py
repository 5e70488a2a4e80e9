from melonnet.workbook.cli import main

main()
