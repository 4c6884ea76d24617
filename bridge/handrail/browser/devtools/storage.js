// Reads and writes an origin's local storage and IndexedDB, as entries whose keys and values are JSON text.
// A local key is ["local", key]; a record's is ["record", database, store, key].
(() => {
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = request.oncomplete = () => resolve(request.result);
      request.onerror = request.onabort = () => reject(request.error);
    });
  const toText = (bytes) => btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  const toBytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

  // Throws for what cannot leave its page, such as a key that is not extractable.
  async function pack(value) {
    const all = (values) => Promise.all(Array.from(values, pack));
    if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value)) return value;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (["Undefined", "Number", "BigInt"].includes(kind)) return [kind, String(value)];
    if (["Array", "Set", "Map"].includes(kind)) return [kind, await all(value)];
    if (kind === "Object") return [kind, await all(Object.entries(value))];
    if (kind === "Date") return [kind, value.getTime()];
    if (kind === "ArrayBuffer") return [kind, toText(value)];
    if (value instanceof Blob) return [kind, toText(await value.arrayBuffer()), value.type, value.name];
    if (ArrayBuffer.isView(value))
      return [kind, toText(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength))];
    throw new TypeError(kind);
  }

  function unpack(packed) {
    if (!Array.isArray(packed)) return packed;
    const [kind, inner, type, name] = packed;
    if (kind === "Undefined") return undefined;
    if (kind === "Number" || kind === "BigInt") return self[kind](inner);
    if (kind === "Array") return inner.map(unpack);
    if (kind === "Object") return Object.fromEntries(inner.map(unpack));
    if (kind === "Set" || kind === "Map") return new self[kind](inner.map(unpack));
    if (kind === "Date") return new Date(inner);
    if (kind === "ArrayBuffer") return toBytes(inner);
    if (kind === "Blob") return new Blob([toBytes(inner)], { type });
    if (kind === "File") return new File([toBytes(inner)], name, { type });
    return new self[kind](toBytes(inner));
  }

  // A store that would pass the limit is left empty, so a cache does not crowd out a sign-in.
  async function read(mostRecords, mostLetters) {
    const entries = {}, databases = [];
    for (const key of Object.keys(localStorage)) entries[JSON.stringify(["local", key])] = localStorage.getItem(key);
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name)), stores = [];
      for (const each of database.objectStoreNames) {
        const store = database.transaction(each).objectStore(each);
        const indexes = Array.from(store.indexNames, (index) => store.index(index)).map(
          ({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }),
        );
        stores.push({ name: each, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes });
        const lists = [store.getAllKeys(null, mostRecords + 1), store.getAll(null, mostRecords + 1)];
        const [keys, values] = await Promise.all(lists.map(done));
        const records = {};
        let letters = 0;
        for (const [at, key] of keys.length > mostRecords ? [] : keys.entries()) {
          const text = await pack(values[at]).then(JSON.stringify, () => null);
          if (text !== null) records[JSON.stringify(["record", name, each, await pack(key)])] = text;
          if ((letters += text?.length ?? 0) > mostLetters) break;
        }
        if (letters > mostLetters) continue;
        mostLetters -= letters;
        Object.assign(entries, records);
      }
      databases.push({ name, version: database.version, stores });
      database.close();
    }
    return { entries, databases };
  }

  // A database that is there already keeps its version and its stores.
  async function write(entries, databases) {
    const listed = Object.entries(entries).map(([key, text]) => [...JSON.parse(key), text]);
    for (const [kind, key, text] of listed) if (kind === "local") localStorage.setItem(key, text);
    const present = (await indexedDB.databases()).map(({ name }) => name);
    for (const { name, version, stores } of databases) {
      const opening = indexedDB.open(name, present.includes(name) ? undefined : version);
      opening.onupgradeneeded = () => {
        for (const { name, indexes, ...options } of stores) {
          const store = opening.result.createObjectStore(name, options);
          for (const { name, keyPath, ...options } of indexes) store.createIndex(name, keyPath, options);
        }
      };
      const database = await done(opening);
      for (const each of database.objectStoreNames) {
        const writing = database.transaction(each, "readwrite"), store = writing.objectStore(each);
        for (const [kind, within, storeName, key, text] of listed)
          if (kind === "record" && within === name && storeName === each)
            store.put(unpack(JSON.parse(text)), store.keyPath === null ? unpack(key) : undefined);
        await done(writing);
      }
      database.close();
    }
  }

  return { read, write };
})()
