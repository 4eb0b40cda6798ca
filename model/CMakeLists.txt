pkg_check_modules(Vterm REQUIRED IMPORTED_TARGET vterm)

add_library(grantscope-model STATIC)
set_target_properties(grantscope-model PROPERTIES AUTOMOC ON)
grantscope_add_folders(grantscope-model . common overview policy review run toolchains census compare snapshots)
grantscope_precompile(grantscope-model <QAbstractItemModel> <QThreadPool> <QTimer> <QUndoStack>)
target_link_libraries(grantscope-model PUBLIC grantscope-engine Qt6::Gui PRIVATE PkgConfig::Vterm)
