// Content scripts cannot be modules. The other files only declare things, in any order; this one starts them.

startWatcher();
